// biome-ignore-all lint/performance/useDomNodeTextContent: text means what a user sees

/**
 * What a person can see of the page, scrolling if need be. Where that is in doubt, a thing counts as seen.
 * Each call of this gives a new view, which is true only until the page changes.
 */
export function look() {
  type Area = { left: number; top: number; right: number; bottom: number };
  const CONTROLS =
    "button, a[href], input, select, textarea, summary, [onclick], [role=button], [role=link], [role=checkbox], [role=menuitem], [role=switch], [role=tab]";

  function remembered<Key, Value>(work: (key: Key) => Value): (key: Key) => Value {
    const known = new Map<Key, Value>();
    return (key) => {
      if (!known.has(key)) known.set(key, work(key));
      return known.get(key) as Value;
    };
  }
  const styleOf = remembered((element: Element) => getComputedStyle(element));
  const boxOf = remembered((element: Element) => element.getBoundingClientRect());

  // These follow the tree as it is drawn: through shadow roots and slots.
  const parentOf = (node: Element | Text): Element | undefined =>
    node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host;
  function childrenOf(element: Element): (Element | Text)[] {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const nodes = assigned.length > 0 ? assigned : [...(element.shadowRoot ?? element).childNodes];
    return nodes.filter((node) => node instanceof Element || node instanceof Text);
  }
  /** An element and those round it, as far as they can hide it. */
  const chainOf: (element: Element) => Element[] = remembered((element: Element) => {
    const parent = element.matches(":modal, :popover-open") ? undefined : parentOf(element);
    return parent ? [element, ...chainOf(parent)] : [element];
  });

  /** Sections that fade in when they are scrolled to. */
  function awaitsScroll(element: Element): boolean {
    const { top, bottom } = boxOf(element);
    const { transitionDuration, transform, translate, animationName } = styleOf(element);
    const isAnimated =
      transitionDuration !== "0s" ||
      [transform, translate, animationName].some((value) => value !== "none") ||
      element.matches('[style*="opacity"], [class*="reveal"], [class*="animate"]');
    if (!isAnimated || chainOf(element).some((each) => styleOf(each).position === "fixed")) return false;
    return chainOf(element).some(
      (each) =>
        (each === document.scrollingElement || /auto|scroll/.test(styleOf(each).overflowY)) &&
        ((top > innerHeight * 0.75 && each.scrollHeight - each.scrollTop - each.clientHeight > 100) ||
          (bottom < 0 && each.scrollTop > 0)),
    );
  }

  const isTransparent = remembered((element: Element): boolean => {
    const { opacity, filter, display } = styleOf(element);
    if (display === "contents" || (Number(opacity) > 0.02 && !filter.includes("opacity(0)"))) return false;
    const fades = ({ playState, effect }: Animation): boolean =>
      playState === "running" && (effect as KeyframeEffect).getKeyframes().some((frame) => Number(frame.opacity) > 0);
    return !element.getAnimations().some(fades) && !awaitsScroll(element);
  });

  /** The selectors of what a style sheet makes opaque under the pointer or the focus. */
  const revealedIn = remembered((root: Document | ShadowRoot): string[] => {
    const STATE = /(?<!\\):(hover|focus(-within|-visible)?)\b/g;
    const within = (rules: CSSRuleList, outer: string): string[] =>
      [...rules].flatMap((rule) => {
        const { selectorText, style, cssRules } = rule as Partial<CSSStyleRule>;
        const selector = selectorText?.replace(/(?<!\\)&/g, () => `:is(${outer})`) ?? outer;
        const always = selector.replace(STATE, ":is(*)");
        const reveals = style?.opacity && Number.parseFloat(style.opacity) !== 0 && always !== selector;
        return [...(reveals ? [always] : []), ...(cssRules ? within(cssRules, selector) : [])];
      });
    return [...root.styleSheets, ...root.adoptedStyleSheets].flatMap((sheet) => {
      try {
        return within(sheet.cssRules, ":root");
      } catch {
        return []; // Another site's sheet cannot be read.
      }
    });
  });
  const showsOnHover = (element: Element): boolean =>
    revealedIn(element.getRootNode() as Document).some((selector) => element.matches(`:is(${selector})`));

  const isEmpty = ({ left, top, right, bottom }: Area): boolean =>
    right <= left || bottom <= top || (right - left <= 1 && bottom - top <= 1);

  function isClippedAway(element: Element): boolean {
    const { clip, clipPath, position } = styleOf(element);
    const [top = 0, right, bottom, left = 0] = clip.match(/-?[\d.]+|auto/g)?.map(Number) ?? [];
    if (right !== undefined && bottom !== undefined && /absolute|fixed/.test(position)) {
      if (isEmpty({ top, right, bottom, left })) return true;
    }
    if (/^(circle|ellipse)\(0(px|%)/.test(clipPath) || /^polygon\(([^,]+)(, \1)*\)$/.test(clipPath)) return true;
    const insets = /^inset\(([^a-oq-wyz)]+)/.exec(clipPath)?.[1]?.trim().split(" ") ?? [];
    const [up = 0, east = up, down = up, west = east] = insets.map((inset) =>
      inset.endsWith("%") ? Number.parseFloat(inset) : 0,
    );
    return up + down >= 100 || east + west >= 100;
  }

  /** Whether any of an area is left by the boxes round it, and lies where the page can be scrolled to. */
  function isInReach(area: Area, holder: Element, scrolls = /auto|scroll/): boolean {
    let { left, top, right, bottom } = area;
    let position = "static";
    for (const element of chainOf(holder)) {
      if (isEmpty({ left, top, right, bottom })) return false;
      const style = styleOf(element);
      if (style.display === "contents") continue;
      if (isClippedAway(element)) return false;
      const isMoved = style.transform !== "none" || style.translate !== "none";
      const holdsFixed = isMoved || style.filter !== "none" || /paint|layout|strict|content/.test(style.contain);
      if (!holdsFixed && (position === "fixed" || (position === "absolute" && style.position === "static"))) continue;
      const isPage = element === document.body || element === document.documentElement;
      // A dialog may fix the body in place, to keep it from scrolling.
      position = isPage ? "static" : style.position;
      if (isPage) continue;
      const box = boxOf(element);
      if (style.overflow !== "visible" && style.display !== "inline") {
        const [start, end] = [box.left + element.clientLeft, box.right - element.clientLeft];
        const [head, foot] = [box.top + element.clientTop, box.bottom - element.clientTop];
        if (scrolls.test(style.overflowX) && element.scrollWidth > element.clientWidth) [left, right] = [start, end];
        else if (style.overflowX !== "visible") [left, right] = [Math.max(left, start), Math.min(right, end)];
        if (scrolls.test(style.overflowY) && element.scrollHeight > element.clientHeight) [top, bottom] = [head, foot];
        else if (style.overflowY !== "visible") [top, bottom] = [Math.max(top, head), Math.min(bottom, foot)];
        if (isEmpty({ left, top, right, bottom })) return false;
      } else if (isMoved && position !== "fixed") {
        // A carousel's track or a board that pans: the rest comes into view as it is moved.
        [left, right] = [Math.min(left, box.left), Math.max(right, box.left + element.scrollWidth)];
        [top, bottom] = [Math.min(top, box.top), Math.max(bottom, box.top + element.scrollHeight)];
      }
    }
    if (position === "fixed") return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
    const { scrollWidth, clientWidth } = document.documentElement;
    const start = styleOf(document.body ?? holder).direction === "rtl" ? clientWidth - scrollWidth : 0;
    const [x, y] = [scrollX + (document.body?.scrollLeft ?? 0), scrollY + (document.body?.scrollTop ?? 0)];
    return right + x > start && bottom + y > 0;
  }

  const isClear = (color: string): boolean => /^rgba\(.*, 0\)$|\/ 0\)$/.test(color);

  /** Transparent ink, or ink of the very colour of a plain background with nothing else drawn there. */
  function isInkless(area: Area, holder: Element): boolean {
    const style = styleOf(holder);
    const ink = style.webkitTextFillColor;
    if (!(holder instanceof HTMLElement) || style.textShadow !== "none" || style.webkitTextStrokeWidth !== "0px")
      return false;
    const chain = chainOf(holder);
    if (isClear(ink)) return !chain.some((each) => styleOf(each).backgroundClip.includes("text"));
    const ground = chain.find((each) => !isClear(styleOf(each).backgroundColor));
    const paper = styleOf(document.documentElement).colorScheme === "normal" ? "rgb(255, 255, 255)" : "";
    if (ink !== (ground ? styleOf(ground).backgroundColor : paper) || !ink.startsWith("rgb(")) return false;
    const isPainted = (each: Element): boolean =>
      styleOf(each).backgroundImage !== "none" ||
      styleOf(each).mixBlendMode !== "normal" ||
      styleOf(each).filter !== "none" ||
      styleOf(each).boxShadow.includes("inset") ||
      ["::before", "::after"].some((part) => getComputedStyle(each, part).content !== "none");
    const overlaps = (each: Element | Text): boolean => {
      if (each instanceof Text) return false;
      const { left, top, right, bottom } = boxOf(each);
      const isThere = left < area.right - 2 && right > area.left + 2 && top < area.bottom - 2 && bottom > area.top + 2;
      const draws = (): boolean =>
        !isClear(styleOf(each).backgroundColor) || isPainted(each) || each.matches("img, svg, canvas, video, iframe");
      return (isThere && !chain.includes(each) && draws()) || childrenOf(each).some(overlaps);
    };
    const layers = ground ? chain.slice(0, chain.indexOf(ground) + 1) : chain;
    if (!ground && chain.at(-1) !== document.documentElement) return false;
    return !layers.some(isPainted) && !overlaps(ground ?? document.documentElement);
  }

  /** `undrawn` is what the browser itself leaves out of `innerText`. */
  const stateOf = remembered((text: Text): "seen" | "unseen" | "undrawn" => {
    const holder = parentOf(text);
    if (!holder || styleOf(holder).visibility !== "visible" || holder.matches("details:not([open])")) return "undrawn";
    if (!text.data.trim()) return "seen";
    const range = new Range();
    range.selectNode(text);
    if (range.getClientRects().length === 0) return "undrawn";
    const area = range.getBoundingClientRect();
    const isSeen =
      isOpaque(holder, holder.closest(CONTROLS) !== null) && isInReach(area, holder) && !isInkless(area, holder);
    return isSeen ? "seen" : "unseen";
  });

  const isDrawn = (element: Element): boolean => styleOf(element).display === "contents" || element.checkVisibility();

  /** Whether `innerText` is right for it. */
  const isPlain: (node: Element | Text) => boolean = remembered((node: Element | Text) => {
    if (node instanceof Text) return stateOf(node) !== "unseen";
    if (node.shadowRoot || node instanceof HTMLSlotElement) return false;
    if (node instanceof HTMLSelectElement) return !isDrawn(node) || isSeen(node);
    return !isDrawn(node) || childrenOf(node).every(isPlain);
  });

  function textOf(node: Element | Text): string {
    if (node instanceof Text) {
      const holder = parentOf(node);
      if (!holder || stateOf(node) !== "seen") return "";
      const { textTransform } = styleOf(holder);
      if (textTransform === "capitalize") return node.data.replace(/(?<=^|\s)\p{L}/gu, (first) => first.toUpperCase());
      if (textTransform === "uppercase") return node.data.toUpperCase();
      return textTransform === "lowercase" ? node.data.toLowerCase() : node.data;
    }
    if (!isDrawn(node)) return "";
    if (node instanceof HTMLBRElement) return "\n";
    const { display } = styleOf(node);
    const isRead = node instanceof HTMLElement && display !== "contents" && isPlain(node);
    const text = isRead ? node.innerText : childrenOf(node).map(textOf).join("");
    // `innerText` drops the spaces at an inline element's ends.
    const [before, after] = [/^\s/, /\s$/].map((end) => (isRead && end.test(node.textContent ?? "") ? " " : ""));
    return /^(inline|contents|ruby)/.test(display) ? `${before}${text}${after}` : `\n${text}\n`;
  }

  /** A control that is left invisible on purpose, with its face drawn by something else. */
  function hasStandIn(element: Element): boolean {
    const parent = parentOf(element);
    if (!parent) return false;
    const isOverlay = styleOf(element).position === "absolute";
    if (element.matches("input, select, textarea")) {
      const isStyled = element.matches(
        "select, [type=checkbox], [type=radio], [type=file], [type=range], [type=color]",
      );
      if (!isStyled && !isOverlay) return false;
      if ([...((element as HTMLInputElement).labels ?? [])].some(isSeen)) return true;
      return chainOf(parent).slice(0, 2).some(isSeen) && isOpaque(parent, true);
    }
    const [own, round] = [boxOf(element), boxOf(parent)];
    return isOverlay && own.width * own.height >= round.width * round.height * 0.8 && isSeen(parent);
  }

  const isOpaque = (element: Element, orOnHover: boolean): boolean =>
    chainOf(element).every((each) => !isTransparent(each) || (orOnHover && showsOnHover(each)));

  /** For an element that the browser lays out. A control that shows under the pointer is there to be seen. */
  function isSeen(element: Element): boolean {
    if (styleOf(element).display === "contents") {
      return childrenOf(element).some((child) => (child instanceof Text ? textOf(child).trim() : isSeen(child)));
    }
    const isControl = element.closest(CONTROLS) !== null;
    if (isOpaque(element, isControl) && isInReach(boxOf(element), element)) return true;
    if (element === document.body || element === document.documentElement) return isOpaque(element, false);
    return element.matches(CONTROLS) && hasStandIn(element);
  }

  return {
    isSeen,
    textOf,
    /** For an element that was found by its words. */
    isLegible(element: Element): boolean {
      if (!isSeen(element)) return false;
      return !element.textContent?.trim() || isPlain(element) || textOf(element).trim() !== "";
    },
    /**
     * Unseen, yet fair to act on: the words that name an icon for a screen reader, a blank area that takes the pointer,
     * or an item of a strip that the app scrolls itself.
     */
    isUsable(element: Element): boolean {
      const [control, parent] = [element.closest(`${CONTROLS}, label`), parentOf(element)];
      if (control && isSeen(control)) return true;
      const isBlank = !control && !element.textContent?.trim() && element.children.length === 0;
      const isShown = isOpaque(isBlank && parent ? parent : element, control !== null);
      return isShown && isInReach(boxOf(element), element, /auto|scroll|hidden/);
    },
  };
}
