const data = JSON.parse(document.getElementById('data').textContent);
const pageSize = 100;

const times = gain => `${gain.toFixed(2)}×`;
const withSpread = found => `${times(found.gain)} (${found.gain_low.toFixed(2)} to ${found.gain_high.toFixed(2)})`;
const percent = share => `${(100 * share).toFixed(1)}%`;
const counted = (count, one, many) => `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
const nameOf = result => result.program_id ? result.kernel : result.config_id;
const isTuned = result => result.outcome === 'tuned';
const baselineOf = result => result.baseline_ns ?? (result.program_ns / result.program_launches || 0);
const baselineSize = result => result.parameters ? 'reference' : sizeText(result.baseline_local);
const winnerOf = result => isTuned(result) ? sizeText(result.local) + (result.split ? ' split' : result.specialization ? ', specialized' : '') : '';
const rewritesOf = copy => [copy.restrict && 'restrict', copy.constants && 'constants', copy.virtual_ids && 'virtual ids',
  copy.items && `${copy.items.count} items for each work-item`, copy.unroll && `loops unrolled ${copy.unroll} times`].filter(Boolean).join(', ');
const globalOf = result => (result.span_start ? `${sizeText(result.span_start)} to ` : '') + sizeText(result.global);
const rate = (value, unit, peak) => `${amount(value / 1e9, [`G${unit}`, `T${unit}`])}${peak ? `, ${ofPeak(value / peak, unit)}` : ''}`;
const ofPeak = (share, unit) => share <= 1.05 ? `${percent(Math.min(share, 1))} of the peak` : unit === 'B/s' ? 'from a cache' : 'above the measured peak';
const reasonOf = result => result.reason ? data.reasons[result.reason].words : '';
const outcomes = {tuned: 'Made faster', 'baseline-best': 'Fastest already', skipped: 'Left alone', pending: 'Not tuned yet'};

function tiles(part) {
  const tile = (figure, ...lines) => make('div', {}, make('b', {}, figure), lines.map(line => make('p', {class: 'soft'}, line)));
  const {binaries} = part;
  const pending = part.results.filter(result => result.outcome === 'pending').length;
  return make('div', {class: 'tiles'},
    tile(part.runs_to_repay ? times(part.gain) : 'No gain', 'device time, in replay', `${time(part.before_ns)} → ${time(part.after_ns)}`,
      part.after_sizes_ns !== part.after_ns ? `${times(part.before_ns / part.after_sizes_ns)} from sizes alone` : ''),
    part.trials.map(trial => tile(times(trial.wall_time.gain), `wall time, in ${trial.program}`,
      `Wall ${withSpread(trial.wall_time)}, device ${withSpread(trial.device_time)}`)),
    tile(`${part.results.filter(isTuned).length.toLocaleString('en')} of ${part.results.length.toLocaleString('en')}`, 'launches made faster',
      pending > 0 ? `${pending.toLocaleString('en')} not tuned yet` : ''),
    tile(time(part.cost_ns) || 'None', 'spent on tuning', part.runs_to_repay ? `repaid after ${counted(part.runs_to_repay, 'run', 'runs')}` : ''),
    binaries.count > 0 && tile(time(binaries.build_ns), 'of compiling spared at start-up',
      `${counted(binaries.count, 'binary', 'binaries')}, ${amount(binaries.bytes, ['B', 'KiB', 'MiB', 'GiB'], 1024)}`),
    part.peaks && tile(rate(part.peaks.bytes_per_second, 'B/s'), 'measured peak', `and ${rate(part.peaks.flops_per_second, 'FLOP/s')}`));
}

function leaders(part) {
  const heaviest = part.results.slice(0, 6).filter(result => result.program_ns > 0);
  const bar = (kind, ns) => make('div', {class: `bar ${kind}`, style: `width:${100 * ns / heaviest[0].program_ns}%`, title: time(ns)});
  return heaviest.length > 0 && [make('h2', {}, 'The kernels that matter'), make('div', {class: 'card'},
    make('div', {class: 'leaders'}, heaviest.map(result => [
      make('div', {class: 'name'}, nameOf(result), ' ', make('span', {class: 'soft'}, globalOf(result))),
      make('div', {}, bar('', result.program_ns), bar('after', result.program_ns / (result.gain ?? 1))),
      make('div', {class: isTuned(result) ? 'won' : 'soft'}, isTuned(result) ? times(result.gain) : reasonOf(result))])),
    make('p', {class: 'key soft'}, make('span', {}, make('span', {class: 'bar'}), 'device time before'),
      make('span', {}, make('span', {class: 'bar after'}), 'after')))];
}

function detail(part, result) {
  const saved = result.program_ns - result.program_ns / (result.gain ?? 1);
  const facts = {
    'Baseline': [baselineSize(result), time(baselineOf(result))].filter(Boolean).join(', '),
    'Tuned': isTuned(result) && `${winnerOf(result)}, ${time(result.tuned_ns)}`,
    'Parameters': result.parameters && Object.entries(result.parameters).map(pair => pair.join('=')).join(' '),
    'Gain in replay': isTuned(result) && withSpread(result) + (result.trusted ? ', proof waived' : ''),
    'Rewrites': result.specialization && rewritesOf(result.specialization),
    'Size alone': result.specialization && `${times(result.size_gain)}, and the rewrites ${times(result.gain / result.size_gain)} more`,
    'Gain in program': result.in_program && withSpread(result.in_program),
    'Left alone': result.reason && data.reasons[result.reason].sentence,
    'Detail': result.detail,
    'Remedy': result.remedy,
    'Memory': result.bytes_per_second && rate(result.bytes_per_second, 'B/s', part.peaks?.bytes_per_second),
    'Arithmetic': result.flops_per_second && rate(result.flops_per_second, 'FLOP/s', part.peaks?.flops_per_second),
    'One run': result.program_launches > 0 && `${counted(result.program_launches, 'launch', 'launches')}, ${time(result.program_ns)}`,
    'Tuning': result.cost_ns > 0 && time(result.cost_ns) + (saved > 0 ? `, repaid after ${counted(Math.ceil(result.cost_ns / saved), 'run', 'runs')}` : ''),
  };
  const landscape = part.landscapes[part.results.indexOf(result)];
  return make('div', {class: 'detail'},
    make('dl', {}, Object.entries(facts).filter(([, value]) => value).map(([term, value]) => [make('dt', {}, term), make('dd', {}, value)])),
    landscape ? landscapeFigure(result, landscape) : make('p', {class: 'soft'}, 'Only the heaviest launches have a landscape here; narrow the report with --kernel.'));
}

// A column is [heading, class, text of a row, what it sorts by]. Only a page of rows is ever drawn.
function sortable(id, columns, allRows, expand) {
  const body = make('tbody', {});
  const more = make('button', {class: 'more', onclick: () => draw(shown + pageSize)});
  let rows = allRows, shown = 0, order = () => 0;
  const line = row => {
    const cells = columns.map(([, kind, text]) => make('td', {class: kind}, text(row)));
    const own = make('tr', {}, cells);
    if (!expand) return own;
    const opener = make('button', {'aria-expanded': false, onclick: () => {
      const opens = opener.getAttribute('aria-expanded') === 'false';
      opener.setAttribute('aria-expanded', opens);
      if (opens) own.after(make('tr', {}, make('td', {colspan: columns.length}, expand(row))));
      else own.nextSibling.remove();
    }}, ...cells[0].childNodes);
    cells[0].append(opener);
    return own;
  };
  const draw = count => {
    if (count <= pageSize) {
      body.replaceChildren();
      rows = [...rows].sort(order);
      shown = 0;
    }
    body.append(...rows.slice(shown, count).map(line));
    shown = count;
    more.hidden = shown >= rows.length;
    more.textContent = `Show more (${(rows.length - shown).toLocaleString('en')} left)`;
  };
  const headings = columns.map(([heading, kind, text, key = text]) => {
    const cell = make('th', {class: kind}, make('button', {onclick: () => {
      const before = cell.getAttribute('aria-sort');
      const falls = before ? before === 'ascending' : kind.includes('number');
      for (const other of headings) other.removeAttribute('aria-sort');
      cell.setAttribute('aria-sort', falls ? 'descending' : 'ascending');
      order = (a, b) => (falls ? -1 : 1) * ((key(a) > key(b)) - (key(a) < key(b)));
      draw(pageSize);
    }}, heading));
    return cell;
  });
  draw(pageSize);
  const node = make('div', {id}, make('div', {class: 'scroll'}, make('table', {class: 'list'}, make('thead', {}, make('tr', {}, headings)), body)), more);
  return {node, keep: wanted => { rows = allRows.filter(wanted); draw(pageSize); return rows.length; }};
}

function launches(part) {
  const items = size => size ? size.reduce((a, b) => a * b) : 0;
  const table = sortable('launches', [
    ['Kernel', 'name', nameOf],
    ['Global', '', globalOf, result => items(result.global)],
    ['Share', 'number wide', result => percent(result.program_ns / part.before_ns || 0), result => result.program_ns],
    ['Baseline', 'wide', baselineSize, result => items(result.baseline_local)],
    ['Time', 'number wide', result => time(baselineOf(result)), baselineOf],
    ['Tuned', 'wide', winnerOf, result => isTuned(result) ? items(result.local) : 0],
    ['Time', 'number wide', result => isTuned(result) ? time(result.tuned_ns) : '', result => isTuned(result) ? result.tuned_ns : 0],
    ['Gain', 'number', result => make('span', {class: isTuned(result) ? 'won' : 'soft'}, isTuned(result) ? times(result.gain) : reasonOf(result)), result => result.gain ?? 0],
    ['95% range', 'number wide soft', result => isTuned(result) ? `${result.gain_low.toFixed(2)} to ${result.gain_high.toFixed(2)}` : '', result => result.gain_low ?? 0],
  ], part.results, result => detail(part, result));
  const count = make('span', {class: 'soft', id: 'count', role: 'status'});
  const filter = () => {
    const words = search.value.toLowerCase().replaceAll('×', 'x').split(/\s+/);
    count.textContent = counted(table.keep(result => {
      const text = `${nameOf(result)} ${result.kernel} ${result.global.join('x')} ${reasonOf(result)} ${result.reason ?? ''}`.toLowerCase();
      return (!outcome.value || outcome.value === result.outcome) && words.every(word => text.includes(word));
    }), 'launch', 'launches');
  };
  const search = make('input', {type: 'search', placeholder: 'Kernel, size or reason', 'aria-label': 'Filter', oninput: filter});
  const outcome = make('select', {id: 'outcome', 'aria-label': 'Outcome', onchange: filter}, make('option', {value: ''}, 'Every outcome'),
    [...new Set(part.results.map(result => result.outcome))].map(name => make('option', {value: name}, outcomes[name])));
  filter();
  table.node.querySelector('td button').click();
  return [make('h2', {}, 'Every launch'), make('div', {class: 'card'}, make('div', {class: 'tools'}, search, outcome, count), table.node)];
}

function leftAlone(part) {
  const groups = new Map();
  for (const {reason, remedy, program_ns: ns} of part.results.filter(result => result.reason)) {
    const group = groups.get(reason) ?? {reason, remedy, count: 0, ns: 0};
    groups.set(reason, {...group, count: group.count + 1, ns: group.ns + ns});
  }
  return groups.size > 0 && [make('h2', {}, 'Left alone, and why'), make('div', {class: 'card'}, sortable('reasons', [
    ['Reason', '', reasonOf],
    ['Launches', 'number wide', group => group.count],
    ['Share', 'number', group => percent(group.ns / part.before_ns || 0), group => group.ns],
    ['Meaning and remedy', '', group => data.reasons[group.reason].sentence + (group.remedy ? `; ${group.remedy}` : '')],
  ], [...groups.values()].sort((a, b) => b.ns - a.ns)).node)];
}

function show(index) {
  const part = data.devices[index];
  const {device} = part;
  const chooser = make('select', {'aria-label': 'Device', onchange: () => show(chooser.selectedIndex)},
    data.devices.map(other => make('option', {}, `${other.device.name}, driver ${other.device.driver}`)));
  chooser.selectedIndex = index;
  document.title = `lwstune: ${device.name}`;
  document.querySelector('main').replaceWith(make('main', {},
    data.devices.length > 1 ? chooser : make('p', {class: 'soft'}, 'lwstune report'),
    make('h1', {}, device.name),
    make('p', {class: 'soft'}, `${device.platform} · driver ${device.driver} · ${counted(device.compute_units, 'compute unit', 'compute units')}`),
    make('p', {class: 'soft'}, `Tuned on ${part.date}`, part.commands.length > 0 && ' for ', part.commands.map(command => [make('code', {}, command), ' '])),
    make('p', {class: 'verdict'}, part.verdict),
    tiles(part), leaders(part), launches(part), leftAlone(part), make('h2', {}, 'Method'),
    make('p', {class: 'soft'}, 'Times come from OpenCL event timestamps. A gain in replay is measured on copies of the inputs, in fresh ' +
      'samples taken in turn with the baseline, after the output has been checked. The overall gain weighs each launch by its time in one run ' +
      'of its program; a workload file counts as one launch. A gain in the program comes from whole runs, tuned and untuned in turn.')));
}

show(0);
