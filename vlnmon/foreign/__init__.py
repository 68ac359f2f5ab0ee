"""What other programs and papers wrote, converted at the door: AgentCanvas, MIP, predictions and reported figures."""
