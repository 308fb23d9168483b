from desktop_session import drive_desktop


def test_a_new_user_goes_from_the_zip_to_a_map(tmp_path):
    drive_desktop("tour", tmp_path)
