// The table properties that hold a layout. properties.h says what each has.
#pragma once

#define LAYOUT "tarn.layout"
#define BUCKETS "tarn.buckets"
#define PARTITIONS "tarn.partitions"
#define RANGES "tarn.ranges"
#define INDEXES "tarn.indexes"
#define LOAD "tarn.load"
#define DELETION_VECTORS "delta.enableDeletionVectors"
#define CHANGE_FEED "delta.enableChangeDataFeed"
#define TRACKING "tarn.tracking"
