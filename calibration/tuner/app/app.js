const context = new AudioContext();
const speaker = new GainNode(context, { gain: 0.3 });
speaker.connect(context.destination);
const pitch = document.querySelector("select");
const strings = [...document.querySelectorAll("[data-fifths]")];
const hertzOf = (string, concert) => concert * 1.5 ** string.dataset.fifths;
let tone;

function hush() {
  tone?.stop();
  tone = undefined;
}

function sound(string) {
  hush();
  context.resume();
  tone = new OscillatorNode(context, { frequency: hertzOf(string, pitch.value) });
  tone.connect(speaker);
  tone.start();
}

function report(analyser) {
  const levels = new Float32Array(analyser.frequencyBinCount);
  analyser.getFloatFrequencyData(levels);
  const loudest = Math.max(...levels);
  if (loudest < -80) return;
  const hertz = (levels.indexOf(loudest) * context.sampleRate) / analyser.fftSize;
  const offBy = (string) => 1200 * Math.log2(hertz / hertzOf(string, Number(pitch.value)));
  const [nearest] = strings.toSorted((first, second) => Math.abs(offBy(first)) - Math.abs(offBy(second)));
  const cents = offBy(nearest);
  const advice = Math.abs(cents) < 10 ? "in tune" : cents > 0 ? "sharp" : "flat";
  document.getElementById("heard").value = `${Math.round(hertz)} Hz`;
  document.getElementById("advice").value = `${nearest.textContent} is ${advice}`;
}

document.getElementById("listen").onclick = async ({ target }) => {
  const plain = { noiseSuppression: false, echoCancellation: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio: plain });
  const analyser = new AnalyserNode(context, { fftSize: 32768, smoothingTimeConstant: 0 });
  context.createMediaStreamSource(stream).connect(analyser);
  context.resume();
  target.disabled = true;
  setInterval(report, 200, analyser);
};
for (const string of strings) string.onclick = () => sound(string);
document.getElementById("stop").onclick = hush;
pitch.onchange = hush;
