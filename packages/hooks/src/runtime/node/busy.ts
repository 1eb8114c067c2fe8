/** In milliseconds. Together they stay within the time that a host allows for the end of a session. */
const PAUSES = [5, 10, 20, 40, 80, 160, 320];

/**
 * Windows refuses to replace or delete a file while another program has it open, as virus scanners and our own
 * parallel hooks do for a moment. Elsewhere these codes mean a lasting fault. graceful-fs does not help here: it
 * retries a rename only while the target is missing.
 */
export function retryWhileBusy<T>(operation: () => T, platform: string = process.platform): T {
  for (const pause of platform === "win32" ? PAUSES : []) {
    try {
      return operation();
    } catch (error) {
      if (!/^(EPERM|EBUSY|EACCES)$/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  return operation();
}
