/** About a tenth of a second of sound. */
export interface Heard {
  /** When it ended, on the machine's clock. */
  at: number;
  /** Root mean square: 0.71 for a sine at full scale. */
  level: number;
  /** The strongest frequency. */
  hz: number;
  /** Strength from 0 to 1 in 96 bands, twelve an octave from 55 Hz. */
  bands?: number[];
}

/** The level of about a hundredth of a second. `time` is in milliseconds, and runs at the audio clock's pace. */
export interface Loudness {
  time: number;
  /** What came just before was missed, as the page was too busy. */
  resumes: boolean;
  level: number;
}

/** Records what the page sends to the speakers, through Web Audio or a media element. */
export function listen() {
  const SIZE = 4096;
  const HISTORY = 32768;
  const now = Date.now;
  const repeat = setInterval.bind(window);
  const connect = AudioNode.prototype.connect as (this: AudioNode, ...to: unknown[]) => AudioNode;
  const disconnect = AudioNode.prototype.disconnect as (this: AudioNode, ...from: unknown[]) => void;
  const pieces: { at: number; time: number; resumes: boolean; level: number; rate: number; samples: Float32Array }[] =
    [];
  const taps = new WeakMap<object, AnalyserNode>();
  const routed = new WeakSet<HTMLMediaElement>();
  let ownAudio: AudioContext | undefined;

  /** An analyser holds the last 0.7 s, so a busy page loses no short note between two looks. */
  function tap(context: BaseAudioContext, volume: () => number): AnalyserNode {
    const analyser = new AnalyserNode(context, { fftSize: HISTORY });
    const recent = new Float32Array(HISTORY);
    const rate = context.sampleRate;
    let readUntil = context.currentTime * rate;
    const startedAt = now() - context.currentTime * 1000;
    repeat(() => {
      // The audio clock goes on while this runs.
      const { currentTime } = context;
      const unread = Math.min(HISTORY - SIZE / 2, Math.floor(currentTime * rate - readUntil));
      if (unread < SIZE / 2) return;
      analyser.getFloatTimeDomainData(recent);
      const hasMissed = unread === HISTORY - SIZE / 2;
      readUntil = currentTime * rate - (unread % (SIZE / 2));
      for (let end = HISTORY - unread + SIZE / 2; end <= HISTORY; end += SIZE / 2) {
        const samples = recent.slice(end - SIZE, end);
        const level = volume() * Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / SIZE);
        const age = ((HISTORY - end) / rate) * 1000;
        const time = startedAt + currentTime * 1000 - age;
        const resumes = hasMissed && end === SIZE;
        if (level > 0.002) pieces.push({ at: now() - age, time, resumes, level, rate, samples });
      }
      pieces.splice(0, pieces.length - 600);
    }, 40);
    return analyser;
  }

  const isSpeaker = (node: unknown): node is AudioDestinationNode =>
    node instanceof AudioDestinationNode && node.context instanceof AudioContext;

  AudioNode.prototype.connect = function (this: AudioNode, ...to: unknown[]) {
    const result = connect.apply(this, to);
    if (isSpeaker(to[0])) {
      if (!taps.has(to[0]))
        taps.set(
          to[0],
          tap(this.context, () => 1),
        );
      connect.call(this, taps.get(to[0]), to[1] ?? 0);
    }
    return result;
  };
  AudioNode.prototype.disconnect = function (this: AudioNode, ...from: unknown[]) {
    disconnect.apply(this, from);
    if (isSpeaker(from[0]) && taps.has(from[0])) disconnect.call(this, taps.get(from[0]));
  };

  const { createMediaElementSource } = AudioContext.prototype;
  AudioContext.prototype.createMediaElementSource = function (element) {
    routed.add(element);
    return createMediaElementSource.call(this, element);
  };

  function follow({ target: element }: Event): void {
    if (!(element instanceof HTMLMediaElement) || routed.has(element)) return;
    try {
      ownAudio ??= new AudioContext();
      void ownAudio.resume();
      const mediaStream = (element as HTMLMediaElement & { captureStream(): MediaStream }).captureStream();
      const source = new MediaStreamAudioSourceNode(ownAudio, { mediaStream });
      const analyser =
        taps.get(element) ?? tap(ownAudio, () => (element.muted || routed.has(element) ? 0 : element.volume));
      taps.set(element, analyser);
      connect.call(source, analyser);
      const stop = new AbortController();
      stop.signal.onabort = () => disconnect.call(source);
      for (const name of ["pause", "emptied", "waiting"]) element.addEventListener(name, () => stop.abort(), stop);
    } catch {
      // It has no audio track, or comes from another origin.
    }
  }
  addEventListener("playing", follow, true);
  const { play } = HTMLMediaElement.prototype;
  HTMLMediaElement.prototype.play = function () {
    if (!this.isConnected) this.addEventListener("playing", follow);
    return play.call(this);
  };

  function spectrum(samples: Float32Array): number[] {
    const real = new Float64Array(SIZE);
    const imaginary = new Float64Array(SIZE);
    const get = (values: Float64Array, index: number): number => values[index] ?? 0;
    samples.forEach((sample, index) => {
      let reversed = 0;
      for (let bit = 1; bit < SIZE; bit *= 2) reversed = reversed * 2 + (index & bit ? 1 : 0);
      real[reversed] = sample * Math.sin((Math.PI * index) / SIZE) ** 2;
    });
    for (let half = 1; half < SIZE; half *= 2) {
      for (let k = 0; k < half; k++) {
        const [cos, sin] = [Math.cos((Math.PI * k) / half), -Math.sin((Math.PI * k) / half)];
        for (let even = k; even < SIZE; even += 2 * half) {
          const odd = even + half;
          const re = get(real, odd) * cos - get(imaginary, odd) * sin;
          const im = get(real, odd) * sin + get(imaginary, odd) * cos;
          real[odd] = get(real, even) - re;
          imaginary[odd] = get(imaginary, even) - im;
          real[even] = get(real, even) + re;
          imaginary[even] = get(imaginary, even) + im;
        }
      }
    }
    return Array.from({ length: SIZE / 2 }, (_, bin) => Math.hypot(get(real, bin), get(imaginary, bin)) / (SIZE / 4));
  }

  return {
    loudnessSince(moment: number): Loudness[] {
      const BLOCK = SIZE / 8;
      // Pieces overlap by half.
      return pieces
        .filter(({ at }) => at >= moment)
        .flatMap(({ time, resumes, rate, samples }) =>
          [4, 3, 2, 1].map((back) => {
            const block = samples.subarray(SIZE - back * BLOCK, SIZE - (back - 1) * BLOCK);
            return {
              resumes,
              time: time - ((back * BLOCK) / rate) * 1000,
              level: Math.hypot(...block) / Math.sqrt(BLOCK),
            };
          }),
        );
    },
    /** The audible pieces that ended after a moment. */
    since(moment: number, withBands = false): Heard[] {
      return pieces
        .filter(({ at }) => at >= moment)
        .map(({ at, level, rate, samples }) => {
          const strengths = spectrum(samples);
          const peak = strengths.indexOf(Math.max(...strengths.slice(2)), 2);
          const [left = 0, middle = 0, right = 0] = strengths.slice(peak - 1, peak + 2).map((s) => Math.log(s + 1e-12));
          const hz = ((peak + ((left - right) / (2 * (left - 2 * middle + right)) || 0)) * rate) / SIZE;
          if (!withBands) return { at, level, hz };
          const binOf = (band: number): number => Math.round((55 * 2 ** (band / 12) * SIZE) / rate);
          const bands = Array.from({ length: 96 }, (_, band) =>
            Math.max(0, ...strengths.slice(binOf(band - 0.5), binOf(band + 0.5) + 1)),
          );
          return { at, level, hz, bands };
        });
    },
  };
}
