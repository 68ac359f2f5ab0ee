# Published protocols, each as its source's configuration has it. A lab's own have the same keys, in vlnmon.yaml.
r2r-ce:
  senses: [depth]
  rgb_resolution: 224
  depth_resolution: 256
  source: jacobkrantz/VLN-CE at 729d141, habitat_extensions/config/vlnce_task.yaml
rxr-ce:
  task: rxr-ce
  senses: [depth]
  source: jacobkrantz/VLN-CE at 729d141, habitat_extensions/config/rxr_vlnce_english_task.yaml
objectnav:
  task: objectnav
  senses: [depth, pose]
  measures: [success, spl, soft_spl, distance_to_goal]
  source: facebookresearch/habitat-lab 0.3, config/benchmark/nav/objectnav/objectnav_hm3d.yaml
  differs: Its GPS has no height, and our pose has.
ovon:
  task: objectnav
  body: {base: rxr, height: 1.41, radius: 0.17, camera_height: 1.31, hfov: 42, frame: 360x640}
  senses: [pose]
  measures: [success_25cm, spl_25cm, distance_to_goal]
  source: naokiyokoyama/ovon's objectnav_stretch_hm3d.yaml, as Embodied-Agent-Squad/EmbodiedScore-envs at 5840ed9 gives it
  differs: Its floor is built with a climb of 0.1 m and cells of 0.05 m, and ours with habitat's defaults.
    The objects of a category's children are no goals here. An episode shows as passed only within 0.1 m.
hm-eqa:
  task: eqa
  senses: [depth, pose]
  actions: [move]
  source: Stanford-ILIAD/explore-eqa at 70bc2d1, cfg/vlm_exp.yaml
  differs: Its agent jumps to a pose, a number of times that grows with the scene. Ours walks, for 500 steps.
    It tilts the whole body about its feet, and we tilt the camera.
mip:
  body: r2r-tilt
  max_turns: 200
  episode_timeout: 2400
  source: jianzhou0420/MIP at 2ebeea8, mip/configs/experiments
  differs: The briefing and the tools' descriptions are vlnmon's.
mip-rxr:
  task: rxr-ce
  body: r2r-tilt
  max_turns: 200
  episode_timeout: 2400
  source: jianzhou0420/MIP at 2ebeea8, mip/configs/experiments
  differs: The briefing and the tools' descriptions are vlnmon's. Its floor is rebuilt for a height of 0.88 m, and ours is the scene's.
mip-objectnav:
  task: objectnav
  body: r2r-tilt
  max_turns: 200
  episode_timeout: 2400
  measures: [success_1m, success_25cm, success, spl_1m, distance_to_goal]
  source: jianzhou0420/MIP at 2ebeea8, mip/configs/experiments/std_mip_hm3d_minimal.yaml
  differs: The briefing and the tools' descriptions are vlnmon's. An episode shows as passed only within 0.1 m.
mip-eqa:
  task: eqa
  max_turns: 200
  episode_timeout: 2400
  source: jianzhou0420/MIP at 2ebeea8, mip/configs/experiments/std_mip_hmeqa_minimal.yaml
  differs: The briefing and the tools' descriptions are vlnmon's. It caps Claude at 18 dollars an episode, and we set no cap.
streamvln:
  body: {hfov: 79, frame: 640x480}
  senses: [depth, pose]
  source: InternRobotics/StreamVLN at e48f6ff, config/vln_r2r.yaml
navid:
  body: {turn_angle: 30, frame: 640x480}
  source: jzhzhang/NaVid-VLN-CE at cf066cc, VLN_CE/habitat_extensions/config/vlnce_task_navid_r2r.yaml
  differs: Its script sends STOP after 25 steps on the spot, or 400 in all. Here that is left to your agent.
internnav:
  body: {tilt_angle: 15, hfov: 79, frame: 640x480}
  senses: [depth, pose]
  step_budget: 5000
  source: InternRobotics/InternNav at 1a4287c, scripts/eval/configs/vln_r2r.yaml
  differs: Its nDTW uses exact DTW, and ours VLN-CE's FastDTW.
open-nav:
  senses: [depth, panorama, pose]
  actions: [move]
  rgb_resolution: 224
  depth_resolution: 256
  source: YanyuanQiao/Open-Nav at 3813c14, habitat_extensions/config/vlnce_task.yaml
  differs: It allows 20 moves of any length, and we allow 500 steps.
etpnav:
  senses: [depth, panorama, pose]
  actions: [move]
  rgb_resolution: 224
  depth_resolution: 256
  step_budget: 5000
  source: MarSaKi/ETPNav at 74c9971, run_r2r/r2r_vlnce.yaml
  differs: Its limit counts moves of any length, and ours steps.
etpnav-rxr:
  task: rxr-ce
  body: {base: rxr, tilt_angle: none, hfov: 63, frame: 224}
  senses: [depth, panorama, pose]
  actions: [move]
  depth_resolution: 256
  step_budget: 5000
  source: MarSaKi/ETPNav at 74c9971, run_rxr/rxr_vlnce.yaml
  differs: Its limit counts moves of any length, and ours steps.
standard:
  max_turns: 200
  episode_timeout: 2400
  source: vlnmon's standard board, as --standard. It also fixes the split at Open-Nav's rand100.
