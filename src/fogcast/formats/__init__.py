"""Outside formats in: AAGWS, Miaosuan, plain CSV and scenario files."""
