from desktop_session import drive_desktop
from public_data import shared


def test_a_new_user_goes_from_the_zip_to_a_map(tmp_path):
    drive_desktop("desktop_scripts:tour", tmp_path)


def test_real_files_come_in_through_every_door(tmp_path):
    drive_desktop("desktop_inputs:every_way_in", tmp_path, DATA=str(shared("data")))
