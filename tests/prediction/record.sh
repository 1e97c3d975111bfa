#!/bin/bash
# record.sh RECORDER PTX_FOLDER PREFIX TABLE...
# Times the tables' launches on this machine's GPU into PREFIX.times.tsv. Where Nsight Compute can read counters, those
# of one launch from cold caches go to PREFIX.counters.tsv.
set -euo pipefail
recorder=$1 ptx=$2 prefix=$3
shift 3
"$recorder" times "$ptx" "$@" > "$prefix.times.tsv"

counters=(
  sharedLoadRequests=smsp__sass_inst_executed_op_shared_ld
  sharedStoreRequests=smsp__sass_inst_executed_op_shared_st
  sharedLoadWavefronts=smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_ld
  sharedStoreWavefronts=smsp__sass_l1tex_data_pipe_lsu_wavefronts_mem_shared_op_st
  fma=smsp__sass_thread_inst_executed_op_ffma_pred_on
  warpInstructions=smsp__inst_executed
  l2ReadSectors=lts__t_sectors_srcunit_tex_op_read
  l2WriteSectors=lts__t_sectors_srcunit_tex_op_write
  dramReadBytes=dram__bytes_read
  dramWriteBytes=dram__bytes_write
  ${MORE_COUNTERS:-}
)
metrics=$(printf '%s.sum,' "${counters[@]#*=}")
log=$(mktemp)
trap 'rm -f "$log"' EXIT
ncu --clock-control none --cache-control all --csv --print-units base --log-file "$log" --metrics "${metrics%,}" \
  "$recorder" once "$ptx" "$@" > /dev/null

# ncu numbers the launches, which come in the order of the times.
awk -v counters="${counters[*]}" '
  BEGIN { count = split(counters, pairs, " ") }
  NR == FNR { if (/^#/) print; else if (FNR > 2) name[launches++] = $1; next }
  /^"[0-9]/ {
    last = split(substr($0, 2, length($0) - 2), cell, "\",\"")
    gsub(",", "", cell[last])
    value[cell[1], cell[last - 2]] = cell[last]
  }
  END {
    for (launch = -1; launch < launches; launch++) {
      row = launch < 0 ? "name" : name[launch]
      for (i = 1; i <= count; i++) {
        split(pairs[i], pair, "=")
        row = row "\t" (launch < 0 ? pair[1] : value[launch, pair[2] ".sum"])
      }
      print row
    }
  }' "$prefix.times.tsv" "$log" > "$prefix.counters.tsv"
