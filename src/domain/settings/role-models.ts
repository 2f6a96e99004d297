import { Role, type Settings } from "./settings.ts";

export const modelOf = ({ model, roles }: Settings, role: Role): string => roles[role]?.model ?? model;

/** The run's model, and any role's that differs: "opus (evaluator: sonnet)". */
export function modelsInWords(settings: Settings): string {
  const models = Role.options.map((role) => modelOf(settings, role));
  const main = models.includes(settings.model) ? settings.model : modelOf(settings, "generator");
  const others = Role.options.flatMap((role, index) => (models[index] === main ? [] : `${role}: ${models[index]}`));
  return others.length > 0 ? `${main} (${others.join(", ")})` : main;
}
