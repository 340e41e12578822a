package analysis

// lowBits returns a mask of the lowest bits.
func lowBits(count int) uint64 {
	if count >= 64 {
		return ^uint64(0)
	}
	return 1<<max(0, count) - 1
}

func signed(value uint64, width int) int64 {
	unused := max(0, 64-width)
	return int64(value<<unused) >> unused
}

// calculate applies an LLVM opcode or comparison to integers of a width. It reports false where LLVM
// leaves the result undefined.
func calculate(op string, x, y uint64, width int) (result uint64, defined bool) {
	sx, sy := signed(x, width), signed(y, width)
	switch op {
	case "udiv", "urem", "sdiv", "srem":
		if y == 0 {
			return 0, false
		}
	case "shl", "lshr", "ashr":
		if y >= uint64(width) {
			return 0, false
		}
	}
	switch op {
	case "add":
		result = x + y
	case "sub":
		result = x - y
	case "mul":
		result = x * y
	case "udiv":
		result = x / y
	case "urem":
		result = x % y
	case "sdiv":
		result = uint64(sx / sy)
	case "srem":
		result = uint64(sx % sy)
	case "shl":
		result = x << y
	case "lshr":
		result = x >> y
	case "ashr":
		result = uint64(sx >> y)
	case "and":
		result = x & y
	case "or":
		result = x | y
	case "xor":
		result = x ^ y
	case "umin":
		result = min(x, y)
	case "umax":
		result = max(x, y)
	case "smin":
		result = uint64(min(sx, sy))
	case "smax":
		result = uint64(max(sx, sy))
	default:
		return compare(op, x, y, sx, sy)
	}
	return result & lowBits(width), true
}

func compare(predicate string, x, y uint64, sx, sy int64) (result uint64, defined bool) {
	var holds bool
	switch predicate {
	case "eq":
		holds = x == y
	case "ne":
		holds = x != y
	case "ult":
		holds = x < y
	case "ule":
		holds = x <= y
	case "ugt":
		holds = x > y
	case "uge":
		holds = x >= y
	case "slt":
		holds = sx < sy
	case "sle":
		holds = sx <= sy
	case "sgt":
		holds = sx > sy
	case "sge":
		holds = sx >= sy
	default:
		return 0, false
	}
	if holds {
		return 1, true
	}
	return 0, true
}
