"""Games on disk: Parquet tables under a versioned manifest."""

from fogcast.dataset.decoding import Track
from fogcast.dataset.intake import Written
from fogcast.dataset.reader import Dataset, locate
from fogcast.dataset.resplit import split_dataset
from fogcast.dataset.splits import SPLITS, load_split, read_split_file
from fogcast.dataset.writer import write_dataset

__all__ = [
    "SPLITS",
    "Dataset",
    "Track",
    "Written",
    "load_split",
    "locate",
    "read_split_file",
    "split_dataset",
    "write_dataset",
]
