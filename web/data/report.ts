import type { ReportContents } from "../../src/domain/views/types.ts";
import type { Source } from "./source.ts";

export function embeddedReport(): ReportContents | undefined {
  const json = document.getElementById("report")?.textContent;
  return json ? JSON.parse(json) : undefined;
}

/** The app starts before the rest of the file is read. Only the picture on the first screen comes before it. */
const wholeFile = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

export function reportSource(report: ReportContents): Source {
  const pictureNamed = (name: string): string | null =>
    document.querySelector(`[data-pictures~="${CSS.escape(name)}"]`)?.textContent ?? null;
  return {
    report,
    run: report.run,
    version: "",
    base: "",
    async detail(kind, id) {
      await wholeFile;
      const packed = document.getElementById(`${kind}/${encodeURIComponent(id)}`)?.textContent;
      if (!packed) throw new Error("This is not in the report. The run itself has it: whetstone ui");
      const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
      return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
    },
    picture: async (name) => pictureNamed(name) ?? wholeFile.then(() => pictureNamed(name)),
  };
}
