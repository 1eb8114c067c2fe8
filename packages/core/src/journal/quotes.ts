// Finds where one text quotes another. Records, reports and titles wrap, indent and cut what they quote, so white
// space is ignored, and the start or end of a text counts as a quote if a cut follows or precedes it.

/** A shorter text, such as "yes" or "}", stands in other places by chance. */
const LEAST_QUOTE = 12;
/** One word of letters and digits, which may be a password, need not be that long. */
const LIKE_A_PASSWORD = /^(?=.*\d)(?=.*[a-z])\S{6,}$/i;
/** How many characters of a text's start or end must have survived a cut. */
const LEAST_PART = 16;

type Range = [start: number, end: number];

/** Returns a function that puts `replacement` wherever a text quotes one of `originals`. */
export function quoteReplacer(originals: string[], replacement: string): (text: string) => string {
  const wanted = originals
    .map((original) => original.trim())
    .filter((original) => original.length >= LEAST_QUOTE || LIKE_A_PASSWORD.test(original));
  const packedOriginals = [...new Set(wanted.map(withoutSpace))];
  return (text) => {
    const packed = withoutSpace(text);
    const ranges = packedOriginals.flatMap((original) => findQuotes(packed, original));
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
