import type { Manifest } from "../../domain/settings/manifest.ts";

/** A copy of the app's manifest, made at delivery. */
export const manifest: Manifest = JSON.parse("{}");
