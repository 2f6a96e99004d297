const SEMITONES_FROM_A = { C: -9, D: -7, E: -5, F: -4, G: -2, A: 0, B: 2 };
const { octave, volume, mute, last } = Object.fromEntries(
  [...document.querySelectorAll("[id]")].map((element) => [element.id, element]),
);
const audio = new AudioContext();
const master = new GainNode(audio);
master.connect(audio.destination);

function setLevel() {
  master.gain.value = mute.checked ? 0 : volume.value / 200;
}

function play(note) {
  const frequency = 440 * 2 ** (SEMITONES_FROM_A[note] / 12 + (octave.value - 4));
  const voice = new OscillatorNode(audio, { frequency });
  audio.resume();
  voice.connect(master);
  voice.start();
  voice.stop(audio.currentTime + 1);
  last.value = note + octave.value;
}

for (const note of Object.keys(SEMITONES_FROM_A)) {
  const key = Object.assign(document.createElement("button"), { textContent: note, onclick: () => play(note) });
  document.getElementById("keys").append(key);
}
volume.oninput = setLevel;
mute.onchange = setLevel;
setLevel();
