// How a column chunk's pages are compressed. Tables have only Snappy.
#pragma once

typedef enum { CODEC_SNAPPY, CODEC_NONE, CODEC_GZIP } Codec;
