// A second chance for blocks with more wrong octets than the RS decoder can find.
//
// Moving a symbol to its second choice flips two known bits, and so changes a block's syndrome
// by a known amount. Which of the most doubtful symbols to move is then a set of binary linear
// equations, one for each parity bit.
#pragma once

#include "dsp/vdl2/decisions.h"
#include "dsp/vdl2/reed_solomon.h"

namespace aeromodem::vdl2 {

// For each block as received, the sound block that moving doubtful symbols makes of it, if any.
std::vector<std::optional<Block>> solve_from_parity(const std::vector<Block>& received,
                                                    std::span<const Decision> decisions);

}  // namespace aeromodem::vdl2
