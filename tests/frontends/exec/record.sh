#!/bin/sh
# Prints a new recorded.txt. Run it on a machine with an H200, the model that the tests name: record.sh FOLDER_OF_PROGRAMS
cd "$1" || exit
echo "What these programs print, and their exit status, on $(nvidia-smi --query-gpu=name --format=csv,noheader)" \
  "with driver $(nvidia-smi --query-gpu=driver_version --format=csv,noheader), $(date -u +%F). Made by record.sh."
for line in vector_add convolution 'layernorm 1' 'layernorm 2' thrust_sort cub_scan managed streams host_threads \
  two_files grid_sync launches device_query error_codes 'faults illegal' 'faults misaligned' 'faults trap' \
  'faults assert' 'error_codes 0' 'error_codes 1' 'error_codes 2' 'error_codes 3' 'error_codes 4' \
  'error_codes 5' 'error_codes 6' 'error_codes 7' 'error_codes 8' 'error_codes 9'; do
  echo "\$ $line"
  # shellcheck disable=SC2086 # A line holds a program and its argument.
  ./$line
  echo "exit $?"
done
