// From a snippet to its samples, and from those to something that plays at any speed.

const STATED_RATE = 48000; // every snippet's FLAC claims it, so that nothing is resampled
const SPEEDS = [0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const [LEAST_RATE, MOST_RATE] = [4000, 384000];
const PEAK = 0.7;

async function decoded({ flac, start, rate, top_hertz }) {
  const text = atob(flac);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  const samples = (await new OfflineAudioContext(1, 1, STATED_RATE).decodeAudioData(bytes.buffer)).getChannelData(0);
  return { samples, start, end: start + samples.length / rate, rate, top: top_hertz };
}

const speedsOf = ({ rate }) => SPEEDS.filter((speed) => rate * speed >= LEAST_RATE && rate * speed <= MOST_RATE);

// A recorder's rate tells what it was meant for: bats are slowed, and whales sped up.
const usualSpeedOf = ({ top }) => (top > 48000 ? 0.1 : top <= 1000 ? 8 : 1);

// Returns a WAV file of a stretch, brought to one level. Its pitch follows its speed.
function wavOf({ samples, start, rate }, from, to, speed) {
  const part = samples.subarray(...[from, to].map((seconds) => Math.max(0, Math.round((seconds - start) * rate))));
  const gain = (32767 * PEAK) / part.reduce((peak, value) => Math.max(peak, Math.abs(value)), 1e-9);
  const played = Math.round(rate * speed);
  const bytes = 2 * part.length;
  const monoPcm = 1 | (1 << 16);
  const twoBytesOf16Bits = 2 | (16 << 16);
  const parts = [
    ...["RIFF", Uint32Array.of(36 + bytes), "WAVEfmt ", Uint32Array.of(16, monoPcm, played, 2 * played, twoBytesOf16Bits)],
    ...["data", Uint32Array.of(bytes), new Int16Array(part.map((value) => value * gain))],
  ];
  return new Blob(parts, { type: "audio/wav" });
}
