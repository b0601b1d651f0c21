// Heat in a rod whose ends are held at zero. A CUDA kernel takes the steps if there is a GPU, and a
// loop on the host if not. The host watches one point, and the rod itself stays where it is.

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <twin/twin.h>

enum { points = 1025, middle = points / 2, steps = 1000 };

static void check(twin_result result) {
  if (result == TWIN_OK) return;
  fprintf(stderr, "heat_c: %s\n", twin_last_error());
  exit(EXIT_FAILURE);
}

#ifdef HEAT_HAS_KERNEL
int heat_step_on_gpu(const double* now, double* next, int64_t n, void* stream);

static void step_on_gpu(const twin_array* now, twin_array* next, const twin_place* gpu) {
  twin_scope in;
  twin_scope out;
  check(twin_read(now, TWIN_FLOAT64, gpu, &in));
  check(twin_overwrite(next, TWIN_FLOAT64, gpu, &out));
  if (heat_step_on_gpu(in.data, out.data, out.size, out.stream) != 0) abort();
  check(twin_restore(&out));
  check(twin_restore(&in));
}
#endif

static void step_on_host(const twin_array* now, twin_array* next, const twin_place* host) {
  twin_scope in;
  twin_scope out;
  check(twin_read(now, TWIN_FLOAT64, host, &in));
  check(twin_overwrite(next, TWIN_FLOAT64, host, &out));
  const double* u = in.data;
  double* v = out.data;
  v[0] = u[0];
  for (int i = 1; i < points - 1; ++i) v[i] = (u[i - 1] + 2 * u[i] + u[i + 1]) / 4;
  v[points - 1] = u[points - 1];
  check(twin_restore(&out));
  check(twin_restore(&in));
}

int main(void) {
  twin_place* place = twin_host();
  void (*step)(const twin_array*, twin_array*, const twin_place*) = step_on_host;
  twin_place_properties where;
  check(twin_place_info(NULL, &where));
#ifdef HEAT_HAS_KERNEL
  if (where.kind == TWIN_CUDA) {
    check(twin_stream_create(NULL, &place));
    step = step_on_gpu;
  }
#endif
  check(twin_place_info(place, &where));
  printf("steps run on: %s\n", where.name);

  // A sine keeps its shape, and shrinks by a known factor at each step.
  const double wave = 5 * acos(-1) / (points - 1);
  double start[points];
  for (int i = 0; i < points; ++i) start[i] = sin(wave * i);
  const int64_t extents[] = {points};
  twin_array* rod[2];
  check(twin_from(TWIN_FLOAT64, 1, extents, TWIN_ROW_MAJOR, start, twin_host(), &rod[0]));
  check(twin_create(TWIN_FLOAT64, 1, extents, TWIN_ROW_MAJOR, &rod[1]));

  int wrong = 0;
  for (int t = 1; t <= steps; ++t) {
    step(rod[(t - 1) % 2], rod[t % 2], place);
    if (t % 250 != 0) continue;
    double seen;
    check(twin_get(rod[t % 2], 1, (int64_t[]){middle}, TWIN_FLOAT64, &seen));
    const double expected = start[middle] * pow(cos(wave / 2), 2 * t);
    printf("step %4d: %.12f, expected %.12f\n", t, seen, expected);
    if (!(fabs(seen - expected) < 1e-11)) wrong = 1;
  }

  twin_transfer_stats moved;
  check(twin_stats(&moved));
  printf("%" PRId64 " bytes up, %" PRId64 " down\n", moved.bytes_to_device, moved.bytes_to_host);
  check(twin_destroy(rod[0]));
  check(twin_destroy(rod[1]));
  check(twin_stream_destroy(place));
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
