/** What icon libraries put before an icon's name in its class. */
export const ICON_SETS = ["lucide", "fa", "bi", "mdi", "ph", "ti", "tabler-icon", "glyphicon", "icon"];

/** The name of the icon in a control, which is the only name that many buttons have. */
export function iconIn(control: Element, sets: string[]): string | undefined {
  const named = new RegExp(`^(?:${sets.join("|")})-(.+)$`);
  const style = /^(solid|regular|light|thin|bold|fill|duotone|brands|fw|icon|xs|sm|lg|xl|\d+(x|xl|px))$/;
  return [...control.querySelectorAll("svg, i, span")]
    .flatMap((icon) => [...icon.classList])
    .map((word) => named.exec(word)?.[1])
    .find((name) => name && !style.test(name));
}
