export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: number[]): number | undefined =>
  values.length > 0 ? sum(values) / values.length : undefined;
