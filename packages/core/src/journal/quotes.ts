// Finds where one text quotes another. Records, reports and titles wrap, indent and cut what they quote, so white
// space is ignored, and the start or end of a text counts as a quote if a cut follows or precedes it.

/** How many characters of a text's start or end must have survived a cut. */
const LEAST_PART = 16;

type Range = [start: number, end: number];

/**
 * Returns a function that puts `replacement` wherever a text quotes one of `originals`.
 * @param spared Texts whose own quotes stay whole, though they hold one of the originals.
 */
export function quoteReplacer(
  originals: string[],
  replacement: string,
  spared: string[] = [],
): (text: string) => string {
  const pack = (texts: string[]) => [...new Set(texts.map(withoutSpace))].filter(Boolean);
  const [wanted, kept] = [pack(originals), pack(spared)];
  return (text) => {
    const packed = withoutSpace(text);
    const found = wanted.flatMap((original) => findQuotes(packed, original));
    const safe = found.length ? kept.flatMap((other) => findQuotes(packed, other)) : [];
    const ranges = found.filter(([start, end]) => !safe.some(([from, to]) => from <= start && end <= to));
    return ranges.length ? replaceRanges(text, ranges, replacement) : text;
  };
}

function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}

function findQuotes(text: string, original: string): Range[] {
  const ranges: Range[] = [];
  const [opening, closing] = [original.slice(0, LEAST_PART), original.slice(-LEAST_PART)];
  for (let [start, end] = [text.indexOf(opening), 0]; start >= 0; start = text.indexOf(opening, end)) {
    end = start + opening.length;
    while (end < text.length && text[end] === original[end - start]) end++;
    const isWhole = end - start === original.length;
    if (isWhole || /^\[?…/.test(text.slice(end, end + 2))) ranges.push([start, end]);
  }
  for (let last = text.lastIndexOf(closing); last >= 0; ) {
    const end = last + closing.length;
    let start = last;
    while (start > 0 && text[start - 1] === original[original.length - (end - start) - 1]) start--;
    const isWhole = end - start === original.length;
    if (isWhole || /…\]?$/.test(text.slice(Math.max(0, start - 2), start))) ranges.push([start, end]);
    last = start > 0 ? text.lastIndexOf(closing, start - 1) : -1;
  }
  return ranges;
}

/** The ranges count only characters that are no white space. */
function replaceRanges(text: string, ranges: Range[], replacement: string): string {
  const places = Array.from(text.matchAll(/\S/g), ({ index }) => index);
  let [result, done] = ["", 0];
  for (const [start, end] of ranges.sort(([one], [other]) => one - other)) {
    const [from, to] = [places[start] as number, (places[end - 1] as number) + 1];
    if (from >= done) result += text.slice(done, from) + replacement;
    done = Math.max(done, to);
  }
  return result + text.slice(done);
}
