import { defineConfig } from "vitest/config";

const patience = { testTimeout: 300_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    // Most tests wait on a real agent, browser or server, so even two cores have room for three.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: "quick",
          include: ["{src,scripts,test}/**/*.test.ts"],
          exclude: ["**/*.slow.test.ts", "**/node_modules/**"],
          ...patience,
        },
      },
      {
        test: { name: "slow", include: ["{src,scripts,test}/**/*.slow.test.ts"], ...patience, testTimeout: 1_200_000 },
      },
    ],
  },
});
