// Uses the page as a reader would, and leaves what it saw in the document.
{
  const all = selector => [...document.querySelectorAll(selector)];
  const names = () => all('#launches td.name').map(cell => cell.textContent);
  const press = (selector, text) => all(selector).find(button => button.textContent.startsWith(text)).click();
  const enter = (selector, value, event) => Object.assign(all(selector)[0], {value}).dispatchEvent(new Event(event));

  const seen = {images: all('img').length};
  seen.notes = all('.tiles p').map(line => line.textContent).filter(text => /alone|yet/.test(text));
  seen.curveMarks = all('svg .mark').map(mark => mark.firstChild.textContent).join('');
  seen.firstPage = names().length;
  press('#launches button', 'Show more');
  seen.secondPage = names().length;
  press('#launches th button', 'Gain');
  press('#launches th button', 'Gain');
  seen.leastGain = names()[0];
  enter('input', 'BLUR7', 'input');
  seen.filtered = names().length;
  enter('#outcome', 'skipped', 'change');
  seen.skipped = all('#count')[0].textContent;
  enter('#outcome', '', 'change');
  enter('input', 'blur0', 'input');
  press('#launches td button', 'blur0');
  seen.slices = all('.heat').length;
  seen.cells = all('.heat td').map(cell => cell.textContent);
  document.body.appendChild(document.createElement('output')).textContent = JSON.stringify(seen);
}
