/* Preloaded, this makes /dev/zero answer as a V4L2 webcam that is unplugged after ten pictures. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

enum { WIDTH = 64, HEIGHT = 48, BYTES = 2 * WIDTH * HEIGHT, BUFFERS = 32, PICTURES = 10 };
static int device = -1, sent;

void *mmap64(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
  void *(*real)(void *, size_t, int, int, int, off_t) = dlsym(RTLD_NEXT, "mmap64");
  if (fd != device || size != BYTES) return real(at, size, protection, flags, fd, offset);
  /* In YUYV, a grey of 130. */
  return memset(real(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 128, size);
}

void *mmap(void *at, size_t size, int protection, int flags, int fd, off_t offset) {
  return mmap64(at, size, protection, flags, fd, offset);
}

int ioctl(int fd, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  void *data = va_arg(arguments, void *);
  va_end(arguments);
  int (*real)(int, unsigned long, void *) = dlsym(RTLD_NEXT, "ioctl");
  if (_IOC_TYPE(request) != 'V') return real(fd, request, data);

  struct v4l2_buffer *buffer = data;
  switch ((unsigned)request) {
    case VIDIOC_QUERYCAP:
      device = fd, sent = 0;
      ((struct v4l2_capability *)data)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
      return 0;
    case VIDIOC_S_FMT:
      ((struct v4l2_format *)data)->fmt.pix = (struct v4l2_pix_format){
          WIDTH, HEIGHT, V4L2_PIX_FMT_YUYV, V4L2_FIELD_NONE, 2 * WIDTH, BYTES};
      return 0;
    case VIDIOC_G_PARM:
      ((struct v4l2_streamparm *)data)->parm.capture.timeperframe = (struct v4l2_fract){1, 30};
      return 0;
    case VIDIOC_REQBUFS:
      ((struct v4l2_requestbuffers *)data)->count = BUFFERS;
      return 0;
    case VIDIOC_QUERYBUF:
      buffer->length = BYTES;
      return 0;
    case VIDIOC_DQBUF:
      if (sent == PICTURES) return errno = ENODEV, -1;
      buffer->index = sent++, buffer->bytesused = BYTES, buffer->timestamp.tv_usec = 33333 * sent;
      return 0;
    default:
      return 0;
  }
}
