# For a base that can move sideways.
arm: victory
start_speed: 0.5
handshapes:
  thumb_up: {velocity: {forward: 1}}
  thumb_down: {velocity: {forward: -1}}
  point_left: {velocity: {turn: 1}}
  point_right: {velocity: {turn: -1}}
  # Make the shape, then move the hand: sideways slides, and up drives forward.
  rock: {joystick: {left: left, up: forward}, hold_s: 0.3}
  three: {speed_step: 0.25}
  call: {speed_step: -0.25}
