declare module "jstat" {
  const jStat: {
    mean(values: number[]): number;
    variance(values: number[], isSample: true): number;
    studentt: { inv(probability: number, freedom: number): number };
    binomial: { cdf(successes: number, trials: number, chance: number): number };
  };
  export default jStat;
}
