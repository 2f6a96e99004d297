import type { watchShadowRoots } from "./shadow-roots.ts";

/** Watches for work, other than timers and requests, that may yet change the page. In doubt, there is some. */
export function watchBackground(roots: ReturnType<typeof watchShadowRoots>) {
  type Method = (this: unknown, ...values: unknown[]) => unknown;
  const realNow = performance.now.bind(performance);
  const globals = window as unknown as Record<string, (Method & { prototype: object }) | undefined>;
  /** Each says whether its work is still going on. */
  const watched = new Set<() => boolean>();
  let promises = 0;
  let busyUntil = 0;

  function watch(isActive: () => boolean): void {
    if (watched.size > 200) for (const each of watched) if (!each()) watched.delete(each);
    if (watched.size > 200) busyUntil = Infinity;
    else watched.add(isActive);
  }
  function busyFor(ms: number): void {
    busyUntil = Math.max(busyUntil, realNow() + ms);
  }

  /** Calls `then` with the result of each of a class's methods whose name matches, and returns what that does. */
  function after(
    name: string,
    methods: RegExp,
    then: (result: unknown, self: never, values: unknown[]) => unknown,
  ): void {
    const owner = name === "window" ? window : (globals[name]?.prototype ?? globals[name]);
    for (const key of Object.getOwnPropertyNames(owner ?? {}).filter((key) => methods.test(key))) {
      const method = Object.getOwnPropertyDescriptor(owner, key)?.value;
      if (!owner || typeof method !== "function" || key === "constructor") continue;
      const apply = (target: Method, self: unknown, values: unknown[]): unknown =>
        then(Reflect.apply(target, self, values), self as never, values);
      Reflect.set(owner, key, new Proxy(method, { apply }));
    }
  }
  function count(result: unknown): unknown {
    if (!(result instanceof Promise)) return result;
    promises += 1;
    return result.finally(() => (promises -= 1));
  }
  const lasting = (ms: number) => (result: unknown) => {
    busyFor(ms);
    return result;
  };

  const PROMISING = `SubtleCrypto Blob Response Cache CacheStorage StorageManager LockManager Permissions MediaDevices
    FileSystemHandle FileSystemFileHandle FileSystemDirectoryHandle FileSystemWritableFileStream StorageBucket
    StorageBucketManager CookieStore CredentialsContainer FontFace Scheduler WebAssembly GPU`;
  for (const name of PROMISING.split(/\s+/)) after(name, /^[a-z]/, count);
  after("window", /^(fetch|createImageBitmap)$/, count);
  after("ReadableStreamDefaultReader", /^read$/, count);
  after("ReadableStream", /^pipeTo$/, count);
  after("HTMLImageElement", /^decode$/, count);
  after("OffscreenCanvas", /^convertToBlob$/, count);

  // These call back, or go on, with no end that can be seen from here.
  after("Geolocation", /Position$/, lasting(Infinity));
  after("SpeechSynthesis", /^speak$/, lasting(Infinity));
  after("HTMLMediaElement", /^(play|load)$/, lasting(Infinity));
  after("ServiceWorkerContainer", /^register$/, lasting(Infinity));
  after("HTMLCanvasElement", /^(toBlob|captureStream)$/, lasting(5000));
  after("window", /^requestIdleCallback$/, lasting(2000));
  after("Element", /^request(Fullscreen|PointerLock)$/, lasting(2000));
  after("Document", /^(startViewTransition|exitFullscreen)$/, lasting(2000));
  after("History", /^(back|forward|go)$/, lasting(2000));
  after("URL", /^createObjectURL$/, lasting(2000));
  after("MessagePort", /^postMessage$/, lasting(20));
  after("IDBFactory", /^(open|deleteDatabase)$/, (request) => {
    watch(() => (request as IDBRequest).readyState === "pending");
    return request;
  });
  after("FileReader", /^readAs/, (result, reader: FileReader) => {
    watch(() => reader.readyState === FileReader.LOADING);
    return result;
  });
  const { timeout } = AbortSignal;
  AbortSignal.timeout = (ms) => {
    busyFor(ms);
    return timeout.call(AbortSignal, ms);
  };
  const source = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "src");
  Object.defineProperty(HTMLImageElement.prototype, "src", {
    ...source,
    set(this: HTMLImageElement, address: string) {
      source?.set?.call(this, address);
      watch(() => !this.complete);
    },
  });

  const OPENED = `WebSocket EventSource Worker SharedWorker WebTransport RTCPeerConnection Audio AudioContext
    OfflineAudioContext MediaRecorder VideoDecoder VideoEncoder AudioDecoder AudioEncoder CompressionStream
    DecompressionStream Notification SpeechRecognition webkitSpeechRecognition`;
  for (const name of OPENED.split(/\s+/)) {
    const Class = globals[name];
    if (!Class) continue;
    globals[name] = new Proxy(Class, {
      construct(target, values, subclass) {
        const made = Reflect.construct(target, values, subclass);
        // A development server speaks only when the code is edited.
        if (values[1] === "vite-hmr") return made;
        watch(() => made.CLOSED === undefined || made.readyState !== made.CLOSED);
        return made;
      },
    });
  }

  return {
    isWorking: (): boolean =>
      promises > 0 ||
      realNow() < busyUntil ||
      [...watched].some((isActive) => isActive()) ||
      document.readyState !== "complete" ||
      document.fonts.status === "loading" ||
      (isSecureContext && origin !== "null" && Boolean(navigator.serviceWorker?.controller)) ||
      roots.find("audio, video, object, embed, meta[http-equiv=refresh i]").length > 0,

    isAnimated: (): boolean =>
      roots.all().some((root) => root.getAnimations().some(({ playState }) => playState === "running")) ||
      roots.find("marquee, animate, animateMotion, animateTransform, set").length > 0,
  };
}
