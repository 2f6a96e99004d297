// Every function in this folder runs inside the page, from its source text: none may use anything outside its own body.
import { watchClipboard } from "./clipboard.ts";
import { limitConsole } from "./console.ts";
import { fakeMicrophone } from "./microphone.ts";
import { seedRandom } from "./random.ts";
import { listen } from "./sound.ts";
import { watchTimers } from "./timers.ts";

declare global {
  interface Window {
    __whetstone: {
      timers: ReturnType<typeof watchTimers>;
      random: ReturnType<typeof seedRandom>;
      microphone: ReturnType<typeof fakeMicrophone>;
      sound: ReturnType<typeof listen>;
      clipboard: ReturnType<typeof watchClipboard>;
    };
  }
}

/**
 * An init script that installs the probes as `window.__whetstone`. Sound goes first: it keeps the real timers.
 * A headless browser has no print dialog, so an alert stands for it.
 */
export function initScript(seed: number): string {
  return `window.__whetstone || matchMedia("(scripting: none)").matches || Object.defineProperty(window, "__whetstone", { value: {
    microphone: (${fakeMicrophone})(),
    sound: (${listen})(),
    timers: (${watchTimers})(),
    random: (${seedRandom})(${seed}),
    clipboard: (${watchClipboard})(),
    console: (${limitConsole})(),
  } }) && (window.print = () => alert("print"));`;
}
