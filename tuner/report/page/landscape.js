// Draws one result's landscape. Names only ever become text nodes, here and in report.js.
const svgTags = new Set(['svg', 'line', 'polyline', 'circle', 'text', 'title']);

function make(tag, attributes, ...children) {
  const node = svgTags.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter(child => child !== null && child !== false));
  return node;
}

function amount(value, units, step = 1000) {
  let unit = 0;
  for (; value >= step - 0.5 && unit < units.length - 1; ++unit) value /= step;
  return `${value.toFixed(value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${units[unit]}`;
}
const time = ns => ns ? amount(ns, ['ns', 'µs', 'ms', 's']) : '';
const sizeText = size => size ? size.join('×') : 'driver';
const troubles = {ok: 'not timed', refused: 'refused by the driver', unbuilt: 'does not compile', untimed: 'no timestamps',
  wrong: 'changes the output', crashed: 'crashed', hung: 'hung'};
const rising = values => [...new Set(values)].sort((a, b) => a - b);

// Cividis: it rises in lightness, and reads the same with any kind of colour blindness.
function shade(share) {
  const stops = [[0, 34, 78], [61, 77, 110], [124, 123, 120], [189, 175, 111], [254, 232, 56]];
  const at = Math.min(share * share * 4, 3.999);
  const [from, to] = stops.slice(Math.floor(at));
  const colour = from.map((part, index) => Math.round(part + (to[index] - part) * (at % 1)));
  return `background:rgb(${colour});color:${at > 1.85 ? '#000' : '#fff'}`;
}

function pointsOf(result, landscape) {
  const is = (a, b) => sizeText(a) === sizeText(b);
  return landscape.map(([size, ns, status, samples, isBaseline, parameters]) => {
    const isOk = status === 'ok' && ns > 0;
    let mark = isOk ? '' : status === 'wrong' ? '≠' : '✕';
    if (isOk && isBaseline) mark = '◆';
    else if (isOk && result.outcome === 'tuned' && !result.parameters && is(size, result.local)) mark = '★';
    const name = result.parameters ? parameters || 'reference' : sizeText(size);
    return {size, ns, isOk, mark, tip: `${name}: ${isOk ? `${time(ns)}, ${samples} samples` : troubles[status]}`};
  });
}

function heatMaps(result, points, baseline) {
  const best = Math.min(...points.filter(point => point.isOk).map(point => point.ns));
  const sized = points.filter(point => point.size);
  const bySize = new Map(sized.map(point => [[...point.size, 1].slice(0, 3).join(), point]));
  const [xs, ys, zs] = [0, 1, 2].map(axis => rising(sized.map(point => point.size[axis] ?? 1)));
  const cell = point => {
    if (!point) return make('td', {});
    if (!point.isOk) return make('td', {class: 'barred', title: point.tip}, point.mark);
    const speed = baseline / point.ns;
    return make('td', {class: point.mark && 'marked', style: shade(best / point.ns), title: point.tip},
      point.mark + speed.toFixed(speed < 9.95 ? 2 : 0));
  };
  const isDeep = result.global.length > 2;
  return make('div', {class: 'slices'}, zs.map(z => {
    const inSlice = sized.filter(point => (point.size[2] ?? 1) === z);
    const used = (values, axis) => values.filter(value => inSlice.some(point => point.size[axis] === value));
    const columns = used(xs, 0);
    return make('table', {class: 'heat'}, isDeep && make('caption', {class: 'soft'}, `z = ${z}`),
      make('tr', {}, make('th', {}, 'y \\ x'), columns.map(x => make('th', {}, x))),
      used(ys, 1).map(y => make('tr', {}, make('th', {}, y), columns.map(x => cell(bySize.get([x, y, z].join()))))));
  }), points.filter(point => !point.size).map(point =>
    make('table', {class: 'heat'}, make('tr', {}, make('th', {}, 'driver')), make('tr', {}, cell(point)))));
}

// `place` gives a point's position and `label` its tick. Time is on a logarithmic axis.
function curve(points, baseline, place, label) {
  const [left, right, top, bottom] = [62, 540, 18, 176];
  const scale = (values, from, to) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return value => high > low ? from + (to - from) * (value - low) / (high - low) : (from + to) / 2;
  };
  const timed = points.filter(point => point.isOk);
  const times = [baseline, ...timed.map(point => point.ns)];
  const x = scale(points.map(place), left + 14, right - 14);
  const height = scale(times.map(Math.log), bottom - 10, top + 8);
  const y = ns => height(Math.log(ns));
  const text = (across, down, words, attributes = {}) =>
    make('text', {x: across, y: down, 'text-anchor': 'middle', ...attributes}, words);
  let lastTick = -Infinity;
  const hasRoom = point => x(place(point)) - lastTick > 26 && (lastTick = x(place(point)));
  return make('svg', {viewBox: '0 0 560 200', role: 'img', 'aria-label': 'Time of each candidate'},
    rising([Math.min(...times), Math.max(...times)]).map(ns => [
      make('line', {x1: left, x2: right, y1: y(ns), y2: y(ns)}), text(left - 6, y(ns) + 4, time(ns), {'text-anchor': 'end'})]),
    make('line', {class: 'baseline', x1: left, x2: right, y1: y(baseline), y2: y(baseline)}),
    text(right, y(baseline) - 5, 'baseline', {'text-anchor': 'end'}),
    make('polyline', {points: timed.map(point => `${x(place(point))},${y(point.ns)}`).join(' ')}),
    timed.map(point => make('circle', {cx: x(place(point)), cy: y(point.ns), r: 3.5}, make('title', {}, point.tip))),
    points.filter(point => point.mark).map(point => text(x(place(point)), point.isOk ? y(point.ns) - 8 : top,
      [point.mark, make('title', {}, point.tip)], {class: point.isOk ? 'mark' : 'mark barred'})),
    points.filter(hasRoom).map(point => text(x(place(point)), bottom + 16, label(point))));
}

function landscapeFigure(result, landscape) {
  const points = pointsOf(result, landscape);
  const baseline = points.find(point => point.mark === '◆')?.ns ?? result.baseline_ns;
  const sized = points.filter(point => point.size);
  if (!baseline || points.length < 2) return null;
  const figure = (drawing, words) => make('figure', {}, drawing,
    make('figcaption', {}, `${words} ★ winner, ◆ baseline, ✕ refused or failed, ≠ wrong output.`));
  if (result.parameters) {
    points.sort((a, b) => b.isOk - a.isOk || a.ns - b.ns);
    points.forEach((point, rank) => { point.rank = rank + 1; });
    if (result.outcome === 'tuned') points[0].mark ||= '★';
    return figure(curve(points, baseline, point => point.rank, point => point.rank), 'Each variant that was tried, fastest first.');
  }
  if (result.global.length > 1) {
    return figure(heatMaps(result, points, baseline), 'Speed against the baseline by local work size; lighter is faster, and blank was not measured.');
  }
  sized.sort((a, b) => a.size[0] - b.size[0]);
  return figure(curve(sized, baseline, point => Math.log(point.size[0]), point => point.size[0]), 'Time by local work size.');
}
