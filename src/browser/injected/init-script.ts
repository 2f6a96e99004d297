// Every function in this folder runs inside the page, from its source text: none may use anything outside its own body.
import { watchBackground } from "./background.ts";
import { type Copied, fakeClipboard } from "./clipboard.ts";
import { limitConsole } from "./console.ts";
import { fakeFilePickers } from "./file-pickers.ts";
import { ICON_SETS, iconIn } from "./icons.ts";
import { fakeMicrophone } from "./microphone.ts";
import { watchNotices } from "./notices.ts";
import { seedRandom } from "./random.ts";
import { watchShadowRoots } from "./shadow-roots.ts";
import { look } from "./sight.ts";
import { listen } from "./sound.ts";
import { watchTimers } from "./timers.ts";

declare global {
  interface Window {
    __whetstone: {
      timers: ReturnType<typeof watchTimers>;
      random: ReturnType<typeof seedRandom>;
      microphone: ReturnType<typeof fakeMicrophone>;
      sound: ReturnType<typeof listen>;
      clipboard: ReturnType<typeof fakeClipboard>;
      pickers: ReturnType<typeof fakeFilePickers>;
      notices: ReturnType<typeof watchNotices>;
      background: ReturnType<typeof watchBackground>;
      look: typeof look;
      iconIn(control: Element): string | undefined;
    };
    /** Hands what was copied to the check's other pages. */
    __whetstoneCopied?(copied: Copied): Promise<void>;
  }
}

/**
 * An init script that installs the probes as `window.__whetstone`. Those before `timers` keep the real timers.
 * A headless browser has no print dialog, so an alert stands for it.
 */
export function initScript(seed: number): string {
  return `window.__whetstone || matchMedia("(scripting: none)").matches || Object.defineProperty(window, "__whetstone", { value: ((roots, look) => ({
    look,
    iconIn: (control) => (${iconIn})(control, ${JSON.stringify(ICON_SETS)}),
    microphone: (${fakeMicrophone})(),
    sound: (${listen})(),
    notices: (${watchNotices})(roots, look),
    timers: (${watchTimers})(),
    random: (${seedRandom})(${seed}),
    background: (${watchBackground})(roots),
    clipboard: (${fakeClipboard})(),
    pickers: (${fakeFilePickers})(),
    console: (${limitConsole})(),
  }))((${watchShadowRoots})(), ${look}) }) && (window.print = () => alert("print"));`;
}
