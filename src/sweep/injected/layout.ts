export interface Unreadable {
  fault: "squeezed" | "overlaps" | "cut off";
  text: string;
  /** The text that it overlaps. */
  other?: string;
  /** Only its last lines are cut off, as those of a preview are. */
  mayBePreview?: boolean;
}

/** The texts that cannot be read at this width. What scrolls, slides in or ends in an ellipsis is so by design. */
export function findUnreadable(): Unreadable[] {
  type Box = { left: number; right: number; top: number; bottom: number };
  type Line = Box & { text: string; node: Node; layer: Element | null };
  interface Frame {
    /** What hides the rest for good. */
    clip: Box;
    /** That, and what hides the rest until it is scrolled to. */
    view: Box;
    /** The nearest thing around it that lies over the page and hides what is below. */
    layer: Element | null;
    skipped: boolean;
    /** It was moved to where it is, as a slide or a drawer is. */
    moved: boolean;
    shortened: boolean;
  }
  const ALL: Box = { left: -Infinity, right: Infinity, top: -Infinity, bottom: Infinity };
  const SCREEN: Box = { ...ALL, left: 0, right: document.documentElement.clientWidth };
  const common = (one: Box, other: Box): Box => ({
    left: Math.max(one.left, other.left),
    right: Math.min(one.right, other.right),
    top: Math.max(one.top, other.top),
    bottom: Math.min(one.bottom, other.bottom),
  });
  const widthOf = ({ left, right }: Box) => Math.max(0, right - left);
  const heightOf = ({ top, bottom }: Box) => Math.max(0, bottom - top);

  const frames = new Map<Element | null, Frame>([
    [null, { clip: ALL, view: ALL, layer: null, skipped: false, moved: false, shortened: false }],
  ]);
  function frameOf(element: Element | null): Frame {
    const known = frames.get(element);
    if (known || !element) return known as Frame;
    const style = getComputedStyle(element);
    const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
    const frame = { ...frameOf(element.parentElement) };
    const isRoot = element.matches("html, body");
    const isPainted = style.backgroundColor !== "rgba(0, 0, 0, 0)" || style.backgroundImage !== "none";
    if (style.position === "fixed") Object.assign(frame, { clip: SCREEN, view: SCREEN, layer: element });
    if (style.position === "sticky" || (style.position === "absolute" && isPainted)) frame.layer = element;
    const axes: [string, Partial<Box>, Partial<Box>][] = [
      [style.overflowX, isRoot ? SCREEN : { left, right }, { left: -Infinity, right: Infinity }],
      [isRoot ? "visible" : style.overflowY, { top, bottom }, { top: -Infinity, bottom: Infinity }],
    ];
    for (const [overflow, edges, none] of /^(inline|contents)$/.test(style.display) ? [] : axes) {
      if (overflow === "visible") continue;
      if (!isRoot) frame.view = common(frame.view, { ...ALL, ...edges });
      frame.clip = /hidden|clip/.test(overflow) ? common(frame.clip, { ...ALL, ...edges }) : { ...frame.clip, ...none };
    }
    frame.skipped ||=
      element.matches("svg, select, textarea, pre, marquee, [aria-hidden=true], [inert], [class*=material-]") ||
      !style.writingMode.startsWith("horizontal") ||
      style.clip !== "auto" ||
      style.clipPath !== "none" ||
      (style.overflow !== "visible" && !isRoot && style.display !== "contents" && Math.min(width, height) < 3);
    const { e: shift } = new DOMMatrix(style.transform);
    const runs = element.getAnimations().some(({ playState }) => playState === "running");
    frame.moved ||=
      shift !== 0 || style.translate !== "none" || runs || element.matches("[aria-roledescription=carousel]");
    frame.shortened ||=
      style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none" || style.maskImage !== "none";
    frames.set(element, frame);
    return frame;
  }

  const found: Unreadable[] = [];
  const lines: Line[] = [];
  const range = document.createRange();
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && lines.length < 5000) {
    const node = walker.currentNode;
    const whole = (node.textContent ?? "").replace(/\s+/g, " ").trim();
    const element = node.parentElement;
    if (!/[\p{L}\d].*[\p{L}\d]/u.test(whole)) continue;
    if (!element?.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    const { clip, view, layer, skipped, moved, shortened } = frameOf(element);
    range.selectNodeContents(node);
    const boxes = [...range.getClientRects()].filter((box) => box.width * box.height > 0);
    if (skipped || boxes.length === 0) continue;
    const text = whole.slice(0, 40);
    const total = (measure: (box: Box) => number) => boxes.reduce((sum, box) => sum + measure(box), 0);
    lines.push(...boxes.map((box) => ({ ...common(box, view), text, node, layer })));

    const rows = new Set(boxes.map(({ top }) => Math.round(top))).size;
    // A line three times as wide as it is high holds about eight letters.
    const across = total((box) => widthOf(box) / heightOf(box)) / rows;
    const breaksWords = rows > whole.split(/[\s\-/]+/).length;
    if (breaksWords ? rows >= 3 && across < 2.2 : rows >= 5 && across < 3.2) {
      found.push({ fault: "squeezed", text });
      continue;
    }
    const [first = ALL] = boxes;
    // A line's box is higher than its letters, so it may stick out a little.
    const shown = total((box) => (heightOf(common(box, clip)) > heightOf(box) * 0.55 ? widthOf(common(box, clip)) : 0));
    const isCut = shortened
      ? shown < heightOf(first) * 1.5 && shown < total(widthOf) / 3
      : total(widthOf) - shown > Math.max(12, total(widthOf) * 0.2);
    // What is wholly out of sight above, below or on a layer of its own has been put away.
    const isBeside = !layer && heightOf(common(first, clip)) > 0 && first.left >= clip.right;
    if (isCut && !moved && (shown > 0 || isBeside)) {
      const mayBePreview = boxes.every((box) => widthOf(common(box, clip)) > widthOf(box) - 1);
      found.push({ fault: "cut off", text, mayBePreview });
    }
  }

  lines.sort((one, other) => one.top - other.top);
  for (const [index, line] of lines.entries()) {
    for (const other of lines.slice(index + 1, index + 60)) {
      const shared = common(line, other);
      const collides = widthOf(shared) > 8 && heightOf(shared) > Math.min(heightOf(line), heightOf(other)) / 2;
      if (collides && other.node !== line.node && other.layer === line.layer && other.text !== line.text) {
        found.push({ fault: "overlaps", text: line.text, other: other.text });
      }
    }
  }
  return found;
}
