"""Games on disk: Parquet tables under a versioned manifest."""

from fogcast.dataset.reader import Dataset, locate
from fogcast.dataset.splits import SPLITS, read_split_file
from fogcast.dataset.writer import Written, write_dataset

__all__ = ["SPLITS", "Dataset", "Written", "locate", "read_split_file", "write_dataset"]
