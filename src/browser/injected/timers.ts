export interface Calm {
  /** Timers set for longer than this are not waited for. */
  timersMs: number;
  /** Also let each short interval tick once after the last input, as an autosave does. */
  intervals?: boolean;
  /** Also let short animations end. */
  motion?: boolean;
  /** Wait for a frame only where the page has asked for one. */
  hurried?: boolean;
}

/** Watches the page's timers, in order to wait for the short ones and to move the clock past the long ones. */
export function watchTimers() {
  interface Timer {
    run(): void;
    delay: number;
    due: number;
    ranAt: number;
    kind: "once" | "loop" | "interval";
    handle: number;
  }
  const start = window.setTimeout.bind(window);
  const repeat = window.setInterval.bind(window);
  const cancel = window.clearTimeout.bind(window);
  const onFrame = window.requestAnimationFrame.bind(window);
  const realNow = performance.now.bind(performance);
  const RealDate = Date;
  const timers = new Map<number, Timer>();
  const streaks = new Map<string, { count: number; ranAt: number }>();
  let skipped = 0;
  let scheduled = 0;
  let inputAt = -1;
  let transactions = 0;
  let hasUnwatchedTimer = false;
  let press: Timer[] = [];
  let pressedAt = -Infinity;
  const now = (): number => realNow() + skipped;

  for (const name of ["pointerdown", "pointerup", "keydown", "input"]) {
    addEventListener(name, () => (inputAt = now()), true);
  }

  function onPress(): void {
    [press, pressedAt] = [[], realNow()];
  }
  addEventListener("pointerdown", onPress, true);

  /** A timer that keeps setting itself again with no input between is a poll or a clock, and never ends. */
  function isLoop(key: string): boolean {
    const streak = streaks.get(key);
    if (!streak) return false;
    if (now() - streak.ranAt > 500) streak.count = 0;
    else if (inputAt < streak.ranAt) streak.count += 1;
    return streak.count >= 2;
  }

  function schedule(repeats: boolean) {
    const native = repeats ? repeat : start;
    return (callback: TimerHandler, wait?: number, ...values: unknown[]): number => {
      if (typeof callback !== "function") {
        hasUnwatchedTimer = true;
        return native(callback, wait);
      }
      const delay = Math.max(Number(wait) || 0, repeats ? 1 : 0);
      const key = `${delay} ${String(callback).slice(0, 200)}`;
      const run = (): void => {
        timer.ranAt = now();
        timer.due = now() + delay;
        if (!repeats) timers.delete(id);
        if (streaks.size > 500) streaks.clear();
        streaks.set(key, { count: streaks.get(key)?.count ?? 0, ranAt: now() });
        callback.apply(window, values);
      };
      const id = native(run, delay);
      const kind = repeats ? "interval" : isLoop(key) ? "loop" : "once";
      const timer: Timer = { run, delay, due: now() + delay, ranAt: -1, kind, handle: id };
      timers.set(id, timer);
      if (kind === "once" && realNow() - pressedAt < 100) press.push(timer);
      scheduled += 1;
      return id;
    };
  }
  function clear(id = 0): void {
    cancel(timers.get(id)?.handle ?? id);
    timers.delete(id);
  }
  Object.assign(window, {
    setTimeout: schedule(false),
    setInterval: schedule(true),
    clearTimeout: clear,
    clearInterval: clear,
  });

  const cancelFrame = window.cancelAnimationFrame.bind(window);
  const frames = new Map<number, FrameRequestCallback>();
  let lastFrameAt = 0;
  window.requestAnimationFrame = (callback) => {
    const id = onFrame((frameTime) => {
      frames.delete(id);
      lastFrameAt = Math.max(lastFrameAt, frameTime + skipped);
      callback(lastFrameAt);
    });
    frames.set(id, callback);
    return id;
  };
  window.cancelAnimationFrame = (id) => {
    frames.delete(id);
    cancelFrame(id);
  };

  function attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      reportError(error);
    }
  }

  function runFrame(): void {
    lastFrameAt = now();
    for (const [id, callback] of [...frames]) {
      if (!frames.delete(id)) continue;
      cancelFrame(id);
      attempt(() => callback(lastFrameAt));
    }
  }

  // A form's request may be reported a moment after the page has set off.
  let leftAt = -Infinity;
  addEventListener("beforeunload", () => (leftAt = realNow()));

  const { transaction } = IDBDatabase.prototype;
  IDBDatabase.prototype.transaction = function (...values) {
    const opened = transaction.apply(this, values);
    transactions += 1;
    for (const name of ["complete", "abort"]) opened.addEventListener(name, () => (transactions -= 1));
    return opened;
  };

  const endsWithin = (ms: number): Animation[] =>
    document
      .getAnimations()
      .filter(({ playState, effect }) => playState === "running" && Number(effect?.getComputedTiming().endTime) <= ms);

  function isBusy({ timersMs, intervals, motion }: Calm): boolean {
    const isAwaited = ({ kind, delay, ranAt }: Timer): boolean =>
      delay <= timersMs && (kind === "once" || (kind === "interval" && Boolean(intervals) && ranAt < inputAt));
    if (realNow() - leftAt < 500 || transactions > 0 || [...timers.values()].some(isAwaited)) return true;
    return Boolean(motion) && endsWithin(600).length > 0;
  }

  const { port1, port2 } = new MessageChannel();
  const waiting: (() => void)[] = [];
  port1.onmessage = () => waiting.shift()?.();
  const post = port2.postMessage.bind(port2);
  const nextTask = (): Promise<void> => new Promise((done) => post(waiting.push(done)));

  // A hidden iframe is never painted.
  const nextFrame = (): Promise<unknown> => new Promise((done) => [onFrame(done), start(done, 100)]);

  function skip(ms: number): void {
    skipped += ms;
    if (Date !== RealDate) return;
    const time = (): number => Math.round(RealDate.now() + skipped);
    window.Date = new Proxy(RealDate, {
      construct: (target, values, subclass) => Reflect.construct(target, values.length ? values : [time()], subclass),
      apply: () => new RealDate(time()).toString(),
      get: (target, name) => (name === "now" ? time : Reflect.get(target, name)),
    });
    performance.now = now;
  }

  return {
    skip,
    nextFrame,

    /** Whether nothing is under way that could move an element. What goes round for ever elsewhere does not. */
    isStill: (element: Element): boolean =>
      frames.size === 0 &&
      !isBusy({ timersMs: 150, intervals: true }) &&
      !document.getAnimations().some(({ playState, effect }) => {
        const isEndless = effect?.getComputedTiming().endTime === Infinity;
        return playState === "running" && (!isEndless || (effect as KeyframeEffect).target?.contains(element));
      }),

    /** Takes short animations to their end, as waiting would, with no frames drawn on the way. One may begin another. */
    async endMotion(): Promise<void> {
      for (let round = 0; round < 3; round++) {
        const short = endsWithin(1000).filter(({ playbackRate }) => playbackRate > 0);
        if (short.length === 0) return;
        for (const animation of short) animation.finish();
        await nextFrame();
        await nextTask();
      }
    },

    /** Whether any of the page's code is set to run within a time, or within the 20 s that a job may pause for. */
    isDueWithin: (ms: number): boolean =>
      hasUnwatchedTimer ||
      frames.size > 0 ||
      isBusy({ timersMs: 0 }) ||
      [...timers.values()].some(({ due }) => due <= now() + Math.max(ms, 20_000)),

    /** How long it is until the next timer, or 0 where anything else of the page's is set to run. */
    untilNextTimer: (): number =>
      hasUnwatchedTimer || frames.size > 0 || isBusy({ timersMs: 0 })
        ? 0
        : Math.min(60_000, ...[...timers.values()].map(({ due }) => due - now())),

    /** The delays of the timers that the last press of the pointer set. */
    pressDelays: (): number[] => press.map(({ delay }) => delay),

    /** Resolves after a frame in which nothing short is pending, or when it has waited long enough. */
    async calm(calm: Calm): Promise<void> {
      const deadline = realNow() + calm.timersMs * 2 + (calm.motion ? 600 : 200);
      await nextTask();
      await nextTask();
      if (calm.hurried && frames.size === 0 && !isBusy(calm)) return;
      do {
        await nextFrame();
        await nextTask();
      } while (isBusy(calm) && realNow() < deadline);
    },

    /**
     * Moves the clock on, running the timers and the animation frames on the way in order. Past 5,000 timers, it jumps
     * the rest. Frames come 60 a second, or further apart where so many would take more than a few seconds to draw.
     */
    async advance(ms: number): Promise<void> {
      const budget = { frames: 30_000, ms: 6000 };
      const drawn = { frames: 0, ms: 0 };
      let left = ms;
      let frameLeft = 1000 / 60;
      for (let runs = 0; runs < 5000; ) {
        const [next] = [...timers.values()].sort((one, other) => one.due - other.due);
        const gap = next ? Math.max(0, next.due - now()) : Infinity;
        if (frames.size > 0 && frameLeft < gap && frameLeft <= left) {
          const began = realNow();
          skip(frameLeft);
          left -= frameLeft;
          runFrame();
          await nextTask();
          const spent = realNow() - began;
          // Or the time that the frames take to draw would be added to the time that was asked for.
          left = Math.max(0, left - spent);
          [drawn.frames, drawn.ms] = [drawn.frames + 1, drawn.ms + spent];
          const affordable = drawn.frames < 30 ? Infinity : ((budget.ms - drawn.ms) * drawn.frames) / drawn.ms;
          frameLeft = Math.max(1000 / 60, left / Math.max(1, Math.min(affordable, budget.frames - drawn.frames)));
          continue;
        }
        if (!next || gap > left) break;
        runs += 1;
        skip(gap);
        left -= gap;
        frameLeft = Math.max(0, frameLeft - gap);
        cancel(next.handle);
        const scheduledBefore = scheduled;
        attempt(next.run);
        await nextTask();
        // A framework sets a countdown's next timer only once it has rendered.
        for (let tasks = 0; tasks < 10 && next.kind !== "interval" && scheduled === scheduledBefore; tasks++) {
          await (tasks === 7 ? nextFrame() : nextTask());
        }
      }
      skip(left);
      for (const timer of timers.values()) {
        cancel(timer.handle);
        timer.handle = start(() => {
          if (timer.kind === "interval") timer.handle = repeat(timer.run, timer.delay);
          timer.run();
        }, timer.due - now());
      }
    },
  };
}
