/* As LD_AUDIT, this hides from the dynamic loader each library whose path has the text HIDDEN. */

#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <link.h>
#include <string.h>

unsigned int la_version(unsigned int version) { return version; }

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned int flag) {
  (void)cookie;
  (void)flag;
  return strstr(name, HIDDEN) != NULL ? NULL : (char*)name;
}
