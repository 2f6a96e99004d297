import type { ProbeContext } from "../probe-context.ts";

const ADMITS =
  /\bnot (yet )?(been )?implemented\b|\bto be implemented\b|\bunder construction\b|\b(feature|functionality|page|section)\b.{0,30}\b(coming soon|in development|not available yet|will be available)|\bwould (open|be implemented)\b|(尚未|暂未|还未|待)实现|(功能|页面|模块).{0,8}(开发中|建设中|暂未开放|即将上线)/i;
/** A shop or a cinema says these of its goods. */
const HINTS =
  /\bcoming soon\b|\blorem ipsum\b|\bin a real (app|implementation)|\bin a future (update|version|release)\b|敬请期待|即将(上线|推出)/i;
const TODO = /^TODO:|\bTODO\b.{0,3}(implement|add|build)/;
/** Up to this many characters, new text is the answer to a click and not a page of content. */
const ANSWER = 240;

/** Looks for an admission that something is not built, in the lines that have just appeared. */
export function reportStub(probe: ProbeContext, lines: string[]): void {
  const line = lines.find((one) => one.length < ANSWER && (ADMITS.test(one) || HINTS.test(one) || TODO.test(one)));
  if (!line) return;
  const control = probe.trail.at(-1)?.control;
  const brief = lines.join("").length <= ANSWER;
  const answers = control && !control.item && !HINTS.test(control.name) && brief;
  const sure = answers && (ADMITS.test(line) || TODO.test(line) || /coming soon|敬请期待/i.test(line));
  probe.found({
    kind: "stub",
    severity: sure ? "error" : "warning",
    seen: `It says "${line}".`,
    identity: sure ? probe.target : line,
  });
}
