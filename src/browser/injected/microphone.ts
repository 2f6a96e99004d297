export interface Voice {
  hz?: number | undefined;
  /** An audio file, played in a loop. */
  base64?: string | undefined;
}

/** Gives the page a microphone that carries a chosen sound, 440 Hz until told otherwise. */
export function fakeMicrophone() {
  let voice: Voice = { hz: 440 };
  let audio: AudioContext | undefined;
  let bus: GainNode | undefined;
  let source: AudioScheduledSourceNode | undefined;

  async function play(context: AudioContext, output: AudioNode): Promise<void> {
    const bytes = voice.base64 && Uint8Array.from(atob(voice.base64), (character) => character.charCodeAt(0));
    const next = bytes
      ? new AudioBufferSourceNode(context, { buffer: await context.decodeAudioData(bytes.buffer), loop: true })
      : new OscillatorNode(context, { frequency: voice.hz ?? 440 });
    source?.stop();
    source = next;
    next.connect(output);
    next.start();
  }

  const devices = navigator.mediaDevices;
  const getUserMedia = devices?.getUserMedia.bind(devices);
  if (devices) {
    devices.getUserMedia = async (wanted) => {
      if (!wanted?.audio) return getUserMedia(wanted);
      audio ??= new AudioContext();
      bus ??= new GainNode(audio, { gain: 0.5 });
      void audio.resume();
      await play(audio, bus);
      const output = new MediaStreamAudioDestinationNode(audio);
      bus.connect(output);
      const camera = wanted.video ? await getUserMedia({ video: wanted.video }) : undefined;
      return new MediaStream([...output.stream.getTracks(), ...(camera?.getTracks() ?? [])]);
    };
  }
  return {
    async feed(next: Voice): Promise<void> {
      voice = next;
      if (audio && bus) await play(audio, bus);
    },
  };
}
