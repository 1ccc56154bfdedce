/*-------------------------------------------------------------------------
 *
 * watch_sync.c
 *	  An LD_PRELOAD library that records fdatasync() calls and can slow them.
 *
 * Each call adds its PID to the file $SYNC_LOG, and takes 1.1 s longer while
 * the file $SYNC_SLOW exists.
 *
 *-------------------------------------------------------------------------
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int
fdatasync(int fd)
{
	const char *log_path = getenv("SYNC_LOG");
	const char *slow_path = getenv("SYNC_SLOW");
	int log = log_path != NULL ? open(log_path, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;

	if (log >= 0)
	{
		dprintf(log, "%d\n", (int) getpid());
		close(log);
	}
	if (slow_path != NULL && access(slow_path, F_OK) == 0)
	{
		struct timespec delay = {.tv_sec = 1, .tv_nsec = 100000000};

		while (nanosleep(&delay, &delay) != 0)
			continue;
	}
	return (int) syscall(SYS_fdatasync, fd);
}
