"""Training steps of a small transformer. Prints the milliseconds that PyTorch's profiler gives their GEMMs."""
import torch

PRODUCTS = {"aten::mm", "aten::addmm", "aten::bmm", "aten::baddbmm"}

layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, batch_first=True)
model = torch.nn.TransformerEncoder(layer, 4).cuda()
optimizer = torch.optim.AdamW(model.parameters())
tokens = torch.randn(8, 512, 1024, device="cuda")

with torch.profiler.profile() as profile:
    for _ in range(10):
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(tokens).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    torch.cuda.synchronize()

print(sum(event.self_device_time_total for event in profile.key_averages() if event.key in PRODUCTS) / 1e3)
