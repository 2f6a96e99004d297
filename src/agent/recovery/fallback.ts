import { modelOf } from "../../domain/settings/role-models.ts";
import type { Role } from "../../domain/settings/settings.ts";
import type { History } from "../../domain/state/history.ts";

const FALLBACK_LASTS_MS = 15 * 60_000;

/** The model that a role uses now, and the one that it could still fall back to. */
export function modelsOf({ settings, fallbacks }: History, role: Role, now: number): { model: string; spare?: string } {
  const own = settings.roles[role];
  const first = modelOf(settings, role);
  const fallback = own?.fallbackModel ?? settings.fallbackModel;
  if (fallback === undefined || fallback === first) return { model: first };
  const fell = fallbacks.findLast((each) => each.role === role && each.from === first && each.to === fallback);
  return fell && now < fell.at + FALLBACK_LASTS_MS ? { model: fallback } : { model: first, spare: fallback };
}
