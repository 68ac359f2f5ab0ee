"""What other programs and papers wrote, converted at the door: AgentCanvas, MIP, predictions and reported figures."""

from vlnmon.foreign.agentcanvas import SPLIT_SIZE, filled_in, origin_of, to_repeat, with_logged_texts
from vlnmon.foreign.mip import FOLDERS_OF_OTHERS, earlier_attempts
from vlnmon.foreign.old_logs import by_call, paired, stands_alone
