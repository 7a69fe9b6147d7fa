// Drawing a stretch of sound, with frames that suit how far it is zoomed in time and in frequency.

const RANGE_DB = 55;
const MOST_FRAMES_IN_A_COLUMN = 6;
const SHADES = [[0, 0, 4], [81, 18, 124], [183, 55, 121], [252, 137, 97], [252, 253, 191]];
// Whole pixels, from the faintest to the loudest.
const PALETTE = new Uint32Array(Uint8Array.from(Array.from({ length: 256 }, (_, n) => colourOf(n / 256)).flat()).buffer);

function colourOf(share) {
  const shade = share * (SHADES.length - 1);
  const [darker, lighter] = SHADES.slice(Math.floor(shade));
  return [...darker.map((part, index) => part + (shade % 1) * (lighter[index] - part)), 255];
}

// `view` has the seconds `from` and `to`, and the hertz `low` and `high`.
function drawSpectrogram(canvas, sound, view) {
  const levels = levelsOf(sound, view, canvas.width, canvas.height);
  // Half of each band's usual level is taken out, so that a rumble does not hide a faint call.
  for (let start = 0; start < levels.length; start += canvas.width) {
    const band = levels.subarray(start, start + canvas.width);
    const some = band.filter((_, column) => column % 4 === 0).sort();
    const usual = some[some.length >> 1];
    for (let column = 0; column < band.length; column++) band[column] -= usual / 2;
  }
  const loudest = levels.reduce((one, other) => Math.max(one, other));
  const some = levels.filter((_, index) => index % 37 === 0).sort();
  const faintest = Math.max(some[Math.floor(some.length / 5)], loudest - RANGE_DB);

  const picture = new ImageData(canvas.width, canvas.height);
  const pixels = new Uint32Array(picture.data.buffer);
  const scale = 255 / (loudest - faintest + 1e-6);
  for (let n = 0; n < levels.length; n++) pixels[n] = PALETTE[Math.round(Math.max(levels[n] - faintest, 0) * scale)];
  canvas.getContext("2d").putImageData(picture, 0, 0);
}

// Returns decibels, row by row from the top. A pixel has the loudest of all that falls in it.
function levelsOf({ samples, rate, start }, { from, to, low, high }, width, height) {
  const hop = ((to - from) * rate) / width;
  const balanced = 1.5 * Math.sqrt((hop * rate * height) / (high - low));
  const size = 2 ** clamp(Math.round(Math.log2(balanced)), 6, 13);
  const frames = clamp(Math.ceil((2 * hop) / size), 1, MOST_FRAMES_IN_A_COLUMN);
  const binAt = (row) => Math.round(((high - ((high - low) * row) / height) * size) / rate);
  const bins = Array.from({ length: height + 1 }, (_, row) => binAt(row));
  const powersAround = powerSpectrum(samples, size);
  const levels = new Float32Array(width * height);
  for (let column = 0; column < width; column++) {
    for (let frame = 0; frame < frames; frame++) {
      const powers = powersAround(Math.round((from - start) * rate + (column + (frame + 0.5) / frames) * hop));
      for (let row = 0; row < height; row++) {
        const pixel = row * width + column;
        for (let bin = bins[row + 1]; bin <= bins[row]; bin++) levels[pixel] = Math.max(levels[pixel], powers[bin]);
      }
    }
  }
  return levels.map((power) => 10 * Math.log10(power + 1e-12));
}

// Returns a function from a frame's middle to its powers, by a radix-2 Fourier transform.
function powerSpectrum(samples, size) {
  const table = (value) => Float32Array.from({ length: size }, (_, n) => value((2 * Math.PI * n) / size));
  const [cosines, sines] = [table(Math.cos), table(Math.sin)];
  const [real, imaginary, reversed] = [new Float32Array(size), new Float32Array(size), new Uint32Array(size)];
  for (let n = 1; n < size; n++) reversed[n] = (reversed[n >> 1] >> 1) | (n & 1 ? size >> 1 : 0);
  return (middle) => {
    for (let n = 0, at = middle - size / 2; n < size; n++, at++) {
      real[reversed[n]] = at >= 0 && at < samples.length ? samples[at] * (1 - cosines[n]) : 0;
    }
    imaginary.fill(0);
    for (let half = 1; half < size; half *= 2) {
      for (let first = 0; first < size; first += 2 * half) {
        for (let even = first, turn = 0; even < first + half; even++, turn += size / half / 2) {
          const odd = even + half;
          const x = real[odd] * cosines[turn] + imaginary[odd] * sines[turn];
          const y = imaginary[odd] * cosines[turn] - real[odd] * sines[turn];
          real[odd] = real[even] - x;
          imaginary[odd] = imaginary[even] - y;
          real[even] += x;
          imaginary[even] += y;
        }
      }
    }
    for (let n = 0; n <= size / 2; n++) real[n] = real[n] ** 2 + imaginary[n] ** 2;
    return real;
  };
}

// Labels about `count` round values, each at its share of the way along `side`.
function drawAxis(axis, side, low, high, count, text) {
  const rough = (high - low) / count;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const labels = [];
  for (let n = Math.ceil(low / step - 1e-9); n * step <= high - 0.04 * (high - low); n++) {
    labels.push(element("span", {}, text(Number((n * step).toPrecision(10)))));
    labels.at(-1).style[side] = `${(100 * (n * step - low)) / (high - low)}%`;
  }
  axis.replaceChildren(...labels);
}
