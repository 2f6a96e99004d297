declare module "jstat" {
  const jStat: {
    mean(values: number[]): number;
    variance(values: number[], isSample: true): number;
    studentt: { cdf(t: number, freedom: number): number; inv(probability: number, freedom: number): number };
    binomial: { cdf(successes: number, trials: number, chance: number): number };
    beta: { inv(probability: number, alpha: number, beta: number): number };
  };
  export default jStat;
}
