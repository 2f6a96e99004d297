export interface PixelFacts {
  /** The colour of the top left pixel, as #rrggbb. */
  first: string;
  /** How many pixels have the colour asked for, and their centre. Absent where it is no CSS colour. */
  match?: { count: number; x: number; y: number };
  /** How many pixels differ from the earlier picture. */
  changed: number;
}

/** Studies a screenshot, given as base64 PNG. Screenshots show WebGL and stacked canvases as a person sees them. */
export async function studyPixels(input: {
  picture: string;
  earlier?: string | undefined;
  color?: string | undefined;
}): Promise<PixelFacts> {
  const SAME_COLOR = 24;
  const UNCHANGED = 8;
  function paint(width: number, height: number, draw: (canvas: OffscreenCanvasRenderingContext2D) => void): ImageData {
    const canvas = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    if (!canvas) throw new Error("No canvas");
    draw(canvas);
    return canvas.getImageData(0, 0, width, height);
  }
  async function decode(base64: string): Promise<ImageData> {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
    return paint(bitmap.width, bitmap.height, (canvas) => canvas.drawImage(bitmap, 0, 0));
  }
  const { data, width } = await decode(input.picture);
  const gap = (index: number, other: Uint8ClampedArray, at: number): number => {
    let widest = 0;
    for (let c = 0; c < 3; c++) widest = Math.max(widest, Math.abs((data[index + c] ?? 0) - (other[at + c] ?? -99)));
    return widest;
  };
  const first = `#${[...data.slice(0, 3)].map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
  const facts: PixelFacts = { first, changed: 0 };

  const { earlier, color } = input;
  if (earlier) {
    const before = (await decode(earlier)).data;
    for (let index = 0; index < data.length; index += 4) if (gap(index, before, index) > UNCHANGED) facts.changed += 1;
  }
  if (color && CSS.supports("color", color)) {
    const wanted = paint(1, 1, (canvas) => Object.assign(canvas, { fillStyle: color }).fillRect(0, 0, 1, 1)).data;
    let [count, x, y] = [0, 0, 0];
    for (let pixel = 0; pixel < data.length / 4; pixel++) {
      if (gap(pixel * 4, wanted, 0) > SAME_COLOR) continue;
      count += 1;
      x += pixel % width;
      y += Math.floor(pixel / width);
    }
    facts.match = { count, x: x / count, y: y / count };
  }
  return facts;
}
