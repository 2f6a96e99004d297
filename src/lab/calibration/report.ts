import type { Calibration } from "./calibrate.ts";
export async function calibrationPage(calibration: Calibration): Promise<string> {
  return calibration.dataset;
}
