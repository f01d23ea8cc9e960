"""Commands beside the main job: the doctor, timings, and checks and scaffolds for plug-ins."""
