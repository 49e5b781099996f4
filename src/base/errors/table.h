#pragma once

#define TABLE_ERRORS(X)                 \
    X(E_DATABASE_TAKEN, 1, 1801)        \
    X(E_DATABASE_IN_USE, 1, 3702)       \
    X(E_SCHEMA_NOT_EMPTY, 1, 3729)      \
    X(E_COLUMN_TAKEN, 1, 2705)          \
    X(E_COLUMN_UNNAMED, 1, 1038)        \
    X(E_COLUMN_IN_USE, 1, 5074)         \
    X(E_COLUMN_NEEDS_DEFAULT, 1, 4901)  \
    X(E_COLUMN_LISTED_TWICE, 1, 264)    \
    X(E_INSERT_WIDTH, 1, 213)           \
    X(E_BAD_DEFAULT, 1, 128)            \
    X(E_DEFAULT_TWICE, 1, 1781)         \
    X(E_NO_SUCH_CONSTRAINT, 1, 3728)    \
    X(E_INDEX_TAKEN, 1, 1913)           \
    X(E_CLUSTERED_TWICE, 1, 1902)       \
    X(E_PRIMARY_KEY_TWICE, 1, 1779)     \
    X(E_IDENTITY_TYPE, 1, 2749)         \
    X(E_IDENTITY_TWICE, 1, 2744)        \
    X(E_IDENTITY_GIVEN, 1, 544)         \
    X(E_IDENTITY_MISSING, 1, 545)       \
    X(E_IDENTITY_UNLISTED, 1, 8101)     \
    X(E_BOUNDARY_TWICE, 1, 7708)        \
    X(E_BOUNDARY_TAKEN, 1, 7721)        \
    X(E_NO_SUCH_BOUNDARY, 1, 7715)      \
    X(E_NO_SUCH_PARTITION, 1, 4950)     \
    X(E_SWITCH_NEEDS_NUMBER, 1, 4911)   \
    X(E_SWITCH_TO_ITSELF, 1, 4955)      \
    X(E_SWITCH_FULL_PARTITION, 1, 4904) \
    X(E_SWITCH_FULL_TABLE, 1, 4905)     \
    X(E_SWITCH_COLUMN_NAME, 1, 4942)    \
    X(E_SWITCH_COLUMN_COUNT, 1, 4943)   \
    X(E_SWITCH_TYPE, 1, 4944)           \
    X(E_SWITCH_COLLATION, 1, 4945)      \
    X(E_SWITCH_NULLABILITY, 1, 4985)    \
    X(E_SWITCH_RANGE_COLUMN, 1, 4953)   \
    X(E_SWITCH_DISTRIBUTION, 1, 0)      \
    X(E_SWITCH_OUTSIDE_RANGE, 1, 4973)  \
    X(E_SWITCH_TABLE_OUTSIDE, 1, 4982)
