#include "exec/script/procedures.h"
const SystemProcedure catalog_procedures[] = {{0}};
