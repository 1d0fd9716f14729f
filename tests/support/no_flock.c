// Preloaded, this makes every file system one without locks, as Lustre is under `noflock`.
#include <errno.h>
#include <stdlib.h>

int flock(int file, int operation) {
  errno = getenv("FLOCK_ERRNO") ? atoi(getenv("FLOCK_ERRNO")) : ENOSYS;
  return -1;
}
