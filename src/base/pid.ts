/** A pid can pass to another process, so for one that was stored long ago a lifeline is the better guide. */
export function isProcessAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
