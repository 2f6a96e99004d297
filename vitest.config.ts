import { defineConfig } from "vitest/config";

// No test mocks a module, so a worker need not load Playwright and the SDK again for each file.
const shared = { isolate: false, unstubEnvs: true, testTimeout: 300_000, hookTimeout: 300_000 };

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
          ...shared,
        },
      },
      {
        test: { name: "slow", include: ["{src,scripts,test}/**/*.slow.test.ts"], ...shared, testTimeout: 1_200_000 },
      },
    ],
  },
});
