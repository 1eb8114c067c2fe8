/**
 * The requests that do not begin with all of the one before them, by index. A provider's cache is lost at each.
 * Where a host moves its cache marker from one request to the next, that is no change.
 */
export function cacheBreaks(requests: Array<unknown[] | undefined>): number[] {
  const asText = (item: unknown) =>
    JSON.stringify(item, (key, value) => (key === "cache_control" ? undefined : value));
  return requests.flatMap((items, index) => {
    const isKept = (requests[index - 1] ?? []).every((item, i) => asText(item) === asText(items?.[i]));
    return items && isKept ? [] : index;
  });
}
