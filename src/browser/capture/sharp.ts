/** Large, and of no use to a run that has no browser. */
export const loadSharp = async (): Promise<typeof import("sharp").default> => (await import("sharp")).default;
